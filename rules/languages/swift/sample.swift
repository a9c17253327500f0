import Foundation

let limit = 64
typealias Orders = [Order]

/// Keeps the accounts.
public final class Ledger: Book {
    private var total = 0

    init(size: Int) {
    }

    @discardableResult
    public func settle(_ order: Order) async throws -> Int {
        let cents = charge(order)
        return cents
    }
}

protocol Payable {
    func pay(cents: Int)
}

extension Ledger: Payable {
    class func empty() -> Ledger { Ledger(size: 0) }
}

enum State {
    case open, paid
}

struct Line {}
