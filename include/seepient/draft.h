/*
 * Drafts: how a prepared tool says what it would do. The gate judges the draft, and a broker of
 * the library's does the work.
 *
 * Answer a PREPARE request either with JSON (docs/tools.md has the form) or with this builder,
 * which declares the effects for you. A draft has one kind of operation. A builder remembers its
 * first mistake, which seepient_event_answer_draft() reports.
 */
#ifndef SEEPIENT_DRAFT_H
#define SEEPIENT_DRAFT_H

#include <seepient/error.h>

typedef int32_t seepient_risk;
enum {
    SEEPIENT_RISK_UNDECLARED = 0,
    SEEPIENT_RISK_SAFE = 1, /* changes nothing, so it need not wait for its audit row */
    SEEPIENT_RISK_EDIT = 2,
    SEEPIENT_RISK_HIGH = 3,
};

/* A set of the operations that a prepared tool may draft. */
typedef uint32_t seepient_operations;
enum {
    SEEPIENT_OPERATION_NONE = 1 << 0,
    SEEPIENT_OPERATION_READ_FILE = 1 << 1,
    SEEPIENT_OPERATION_COMMIT_FILES = 1 << 2,
    SEEPIENT_OPERATION_PROCESS = 1 << 3,
    SEEPIENT_OPERATION_BROKER = 1 << 4,
};

/* Starts an empty draft. The title and summary, which may be NULL, are shown above the real effect
 * in an approval. */
SEEPIENT_API seepient_draft *seepient_draft_new(seepient_risk risk, const char *title,
                                                const char *summary);
SEEPIENT_API void seepient_draft_free(seepient_draft *draft);

/* `none`: no effect, and this is the tool's result. */
SEEPIENT_API void seepient_draft_return(seepient_draft *draft, const char *text);

/* `read-file`. A relative path starts at the workspace. */
SEEPIENT_API void seepient_draft_read_file(seepient_draft *draft, const char *path);

/* `commit-files`. Call these once for each file; all the changes happen, or none. */
SEEPIENT_API void seepient_draft_write_file(seepient_draft *draft, const char *path,
                                            const void *content, size_t length);
SEEPIENT_API void seepient_draft_delete_file(seepient_draft *draft, const char *path);

/* `process`: runs a program in the sandbox, with no shell. `argv` ends with NULL. */
SEEPIENT_API void seepient_draft_run(seepient_draft *draft, const char *const *argv);

/* `broker`: one HTTP request. `body` may be NULL. Add its headers afterwards. A secret header's
 * value is `prefix` and then the secret, which must be among the tool's secretRefs. */
SEEPIENT_API void seepient_draft_http(seepient_draft *draft, const char *method, const char *url,
                                      const void *body, size_t length);
SEEPIENT_API void seepient_draft_header(seepient_draft *draft, const char *name, const char *value);
SEEPIENT_API void seepient_draft_secret_header(seepient_draft *draft, const char *name,
                                               const char *prefix, const char *secret_ref);

/* Answers a PREPARE request. The draft is still yours to free. */
SEEPIENT_API seepient_status seepient_event_answer_draft(seepient_event *request,
                                                         const seepient_draft *draft,
                                                         seepient_error **error);

/* Keeps bytes with an open PREPARE request, so that a JSON draft can use them as
 * {"artifact": ID}. Returns the id, or 0 on failure. */
SEEPIENT_API uint32_t seepient_event_put_artifact(seepient_event *request, const void *bytes,
                                                  size_t length);

#endif
