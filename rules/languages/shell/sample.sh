#!/bin/sh
. ./lib/rates.sh

LIMIT=64
export LEDGER_HOME=/var/ledger

# Settles an order.
settle() {
    local order=$1
    charge_card "$order"
}

if [ -n "$TAX" ]; then
    function add-tax {
        echo "$LIMIT"
    }
fi
