/* A curl multi handle, and so one pool of connections, driven by the loop. */
#ifndef SP_IO_MULTI_H
#define SP_IO_MULTI_H

#include "io/loop.h"

#include <curl/curl.h>

typedef struct sp_multi sp_multi;

/* `finished` gets each transfer that ends, outside curl's callbacks, and must remove it. */
sp_multi *sp_multi_new(sp_loop *loop, void (*finished)(CURL *easy, CURLcode code));

/* Returns the one to remove it from: this, or when that is full an annex, which it owns. NULL if
 * memory runs out. */
sp_multi *sp_multi_add(sp_multi *pool, CURL *easy);
void sp_multi_remove(sp_multi *multi, CURL *easy);
long sp_multi_count(const sp_multi *multi);

void sp_multi_free(sp_multi *multi);

#endif
