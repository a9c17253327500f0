<?php

namespace Shop;

use Shop\Orders\Order;

require_once 'rates.php';

/** Keeps the accounts. */
final class Ledger extends Book implements Payable
{
    private const LIMIT = 64;
    private int $total = 0;

    #[Audited]
    public function settle(Order $order): int
    {
        return $this->charge($order);
    }
}

interface Payable
{
    public function pay(int $cents): void;
}

enum State
{
    case Open;
}

if (!function_exists('refund')) {
    function refund($order) {}
}
