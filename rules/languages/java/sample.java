package shop;

import java.util.List;

/** Keeps the accounts. */
public class Ledger extends Book implements Payable {
    private static final int LIMIT = 64;
    private final List<Order> orders;

    public Ledger(List<Order> orders) {
        this.orders = orders;
    }

    @Override
    public <T> Map<String, T> settle(Order order) throws IOException {
        if (order.isOpen()) {
            return charge(order);
        }
        throw new IllegalStateException();
    }

    enum State {
        OPEN, PAID
    }

    record Line(int count) {}
}

interface Payable {
    void pay(int cents);
}
