package shop

import shop.orders.Order

const val LIMIT = 64
typealias Orders = List<Order>

/** Keeps the accounts. */
class Ledger(private val orders: Orders) : Book() {
    private var total = 0

    @Synchronized
    override suspend fun settle(order: Order): Int {
        val cents = charge(order)
        return cents
    }

    companion object {
        fun empty() = Ledger(emptyList())
    }
}

interface Payable {
    fun pay(cents: Int)
}

enum class State { OPEN, PAID }

object Rates

fun <T> List<T>.second(): T = this[1]
