// Keeps the accounts.
case class Ledger(total: Int) {
  private def settle(order: Order): Int = charge(order)
}
