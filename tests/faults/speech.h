/* A model's side of the four protocols: what it says, and which requests it takes. */
#ifndef TEST_FAULTS_SPEECH_H
#define TEST_FAULTS_SPEECH_H

#include "faults/trial.h"
#include "providers/vendor.h"

typedef enum { SPEECH_STOP, SPEECH_LENGTH, SPEECH_REFUSAL } speech_finish;

typedef struct {
    char id[96], arguments[128];
    const char *name;
    bool is_broken; /* the arguments are no JSON */
} speech_call;

typedef struct {
    const char *reasoning, *text; /* or NULL */
    bool is_signed;
    speech_call calls[4];
    size_t call_count;
    speech_finish finish;
    int prompt_tokens;
} speech;

/* The stream of events. Returns how many of its bytes come before any that end the answer. */
size_t speech_put(sp_buf *out, sp_protocol protocol, const speech *said);

/* The answer to a SEEPIENT_REQUEST_MODEL. */
void speech_put_for_host(sp_buf *out, const speech *said);

/* The protocol that a request's path is of, or SP_PROTOCOL_UNSET. */
sp_protocol speech_protocol_of(const char *path);

/* In grammar.c. Fails the trial if the vendor would refuse the request's history. */
void require_grammatical(sp_protocol protocol, sp_text body);

#endif
