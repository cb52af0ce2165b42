/* The EVP interface that replaces these calls allocates, and so could fail halfway through a
 * decision. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "base/hash.h"

#include "base/encoding.h"

#include <endian.h>

void sp_hasher_init(sp_hasher *hasher)
{
    SHA256_Init(&hasher->state);
}

void sp_hasher_add(sp_hasher *hasher, sp_text text)
{
    SHA256_Update(&hasher->state, text.data, text.length);
}

void sp_hasher_add_integer(sp_hasher *hasher, int64_t integer)
{
    uint64_t bytes = htobe64((uint64_t)integer);
    SHA256_Update(&hasher->state, &bytes, sizeof bytes);
}

void sp_hasher_add_field(sp_hasher *hasher, sp_text field)
{
    sp_hasher_add_integer(hasher, (int64_t)field.length);
    sp_hasher_add(hasher, field);
}

void sp_hasher_add_string(sp_hasher *hasher, const char *string)
{
    if (string)
        sp_hasher_add_field(hasher, sp_text_of(string));
    else
        sp_hasher_add_integer(hasher, -1);
}

sp_digest sp_hasher_finish(sp_hasher *hasher)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    sp_digest digest;
    SHA256_Final(bytes, &hasher->state);
    sp_hex_encode(bytes, sizeof bytes, digest.hex);
    return digest;
}

sp_digest sp_hash(sp_text text)
{
    sp_hasher hasher;
    sp_hasher_init(&hasher);
    sp_hasher_add(&hasher, text);
    return sp_hasher_finish(&hasher);
}

static uint64_t stir(uint64_t bits)
{
    bits *= 0x9e3779b97f4a7c15;
    return bits ^ bits >> 29;
}

uint64_t sp_fingerprint(uint64_t seed, sp_text text)
{
    uint64_t state = stir(stir(seed) + text.length), word;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        state = stir(state ^ word);
    }
    for (word = 0; at < text.length; at++)
        word = word << 8 | (uint8_t)text.data[at];
    return stir(stir(state ^ word));
}
