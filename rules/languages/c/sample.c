#include "ledger.h"

#define MAX_ORDERS 64
#define TWICE(x) \
    ((x) * 2)

typedef struct {
    int total;
} order_t;

struct shelf {
    int count;
};

enum state { OPEN, PAID };

static const char *names[] = {"open", "paid"};
int charge(order_t *order);

#ifdef WITH_TAX
/* Settles an order. */
static char *
settle(order_t *order)
{
    if (charge(order))
        return describe(order);
    return NULL;
}
#else
LEDGER_API int refund(order_t *order) { return 0; }
#endif
