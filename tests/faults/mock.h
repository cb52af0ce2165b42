/* An HTTP server on 127.0.0.1 for millions of requests and thousands of connections. Unlike
 * support/server.h it has no threads and remembers nothing. */
#ifndef TEST_FAULTS_MOCK_H
#define TEST_FAULTS_MOCK_H

#include "faults/trial.h"

#include <uv.h>

typedef enum { MOCK_WHOLE, MOCK_CLOSE, MOCK_RESET, MOCK_STALL } mock_ending;

typedef struct {
    int status; /* 0 is 200 */
    sp_buf body;
    int delay_ms;
    mock_ending ending;
    size_t breaks_at; /* unless it is whole: the bytes of the body that get out; 0 sends no head */
} mock_reply;

/* The body is followed by a NUL. */
typedef void mock_handler(const char *path, sp_text body, mock_reply *reply);

/* Serves while the loop is run. Returns the port. There is one mock in a process. */
int mock_listen(uv_loop_t *loop, mock_handler *handler);

/* Handles all that clients have sent so far. */
void mock_catch_up(void);

/* Serves from a child process, which ends with this one. Call it before there are threads. */
int mock_start_apart(mock_handler *handler);

#endif
