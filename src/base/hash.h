/* SHA-256 digests, as lower-case hexadecimal. And fingerprints. None can fail. */
#ifndef SP_BASE_HASH_H
#define SP_BASE_HASH_H

#include "base/common.h"

#include <openssl/sha.h>
#include <seepient/store.h>

typedef struct {
    char hex[SEEPIENT_HASH_SIZE];
} sp_digest;

typedef struct {
    SHA256_CTX state;
} sp_hasher;

sp_digest sp_hash(sp_text text);

void sp_hasher_init(sp_hasher *hasher);
void sp_hasher_add(sp_hasher *hasher, sp_text text);

/* These frame what they add, so that no two sequences of fields hash alike. NULL is not "". */
void sp_hasher_add_integer(sp_hasher *hasher, int64_t integer);
void sp_hasher_add_field(sp_hasher *hasher, sp_text field);
void sp_hasher_add_string(sp_hasher *hasher, const char *string);

sp_digest sp_hasher_finish(sp_hasher *hasher);

/* Quick, and good only for telling texts apart: different ones can be made to have the same. */
uint64_t sp_fingerprint(uint64_t seed, sp_text text);

#endif
