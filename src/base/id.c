#include "base/id.h"

#include "base/clock.h"
#include "base/encoding.h"

#include <endian.h>
#include <unistd.h>

uint64_t sp_random(void)
{
    uint64_t bits = 0;
    /* This fails only on kernels far older than those that the file broker needs. */
    return getentropy(&bits, sizeof bits) == 0 ? bits : 0;
}

sp_id sp_id_new(void)
{
    const uint64_t parts[] = {htobe64((uint64_t)sp_clock_now()), sp_random()};
    sp_id id;
    sp_hex_encode((const char *)parts + 2, sizeof parts - 2, id.text); /* 48 bits of time */
    return id;
}
