/* What the fuzz targets share. A target is one file in targets/ that defines fuzz_one(). */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "agent/conversation.h"
#include "base/json_write.h"
#include "tools/tool.h"

void fuzz_one(sp_text input);

/* What libFuzzer calls, or replay.c in its place. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Freed after each input. */
extern sp_arena fuzz_arena;

/* A property of the code. `evidence` is the text to show if it does not hold. */
#define CHECK(condition, evidence)                                                                 \
    ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition, evidence))
#define CHECK_SAME(a, b) fuzz_check_same(__FILE__, __LINE__, a, b)
#define CHECK_WORKS(call) fuzz_check_works(__FILE__, __LINE__, call)

_Noreturn void fuzz_fail(const char *file, int line, const char *property, const char *evidence);
void fuzz_check_same(const char *file, int line, sp_text a, sp_text b);
void fuzz_check_works(const char *file, int line, sp_error *error);

/* Takes the error, checks that it is fit to show, and tells whether there was none. */
bool fuzz_accepts(sp_error *error);

/* Takes the next section, up to a line of "====", off the input. A NUL follows it, and nothing else
 * that may be read. */
sp_text fuzz_section(sp_text *input);

/* The same as JSON, or NULL. */
const sp_json *fuzz_json_section(sp_text *input);

/* Feeds the bytes, whole or in pieces whose sizes follow from them, until `feed` returns false.
 * Each piece is freed after its turn. */
void fuzz_feed(sp_text bytes, bool in_pieces, bool (*feed)(void *context, sp_text piece),
               void *context);

/* These live in the arena. */
sp_text fuzz_keep(sp_buf *buf);
sp_text fuzz_canonical(const sp_json *json);

void fuzz_check_utf8(sp_text text);

/* What we write is JSON. It may repeat a server's equal keys, and wrap a value that is deepest. */
void fuzz_check_json(sp_text text);

/* In conversation.c: it is exported and imported unchanged, and is a request in every protocol. */
void fuzz_check_conversation(sp_conversation *conversation);

/* In call.c: takes a call to its result with no effect, as though each action gave `outcome`. */
void fuzz_call(const sp_tool *tool, sp_text arguments, sp_text outcome);

#endif
