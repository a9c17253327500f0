#include <stddef.h>

/* Holds items. */
struct shelf { size_t count; };
