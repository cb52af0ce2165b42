/* What the manual's fragments of C take for granted. snippets.py puts this before each. */
#include <dlfcn.h>
#include <seepient/seepient.h>
#include <stdio.h>
#include <string.h>

extern seepient_agent *agent;
extern seepient_error *error;
extern seepient_options *options, *shared;
extern seepient_queue *queue;
extern seepient_result *result;
extern seepient_runtime *runtime;
extern const char *body, *digest, *prompt, *session_id;
extern uint64_t request_id;

/* The host's own. */
extern void *engine, *my_connection, *plugin, *response, *window;
const char *browse(const char *url);
void draw_widget(void *where, const seepient_value *widget);
seepient_error *my_consume(void *self, const char *principal, const char *key, int64_t expires_at);
seepient_error *my_revoke(void *self, const char *principal, const char *key, int64_t expires_at);
void my_disconnect(void *self);
const char *next_token(void *self, const seepient_value *conversation);
void remember(const char *details);
void send_chunk(void *to, const char *bytes);
void set_header(void *of, const char *name, const char *value);
bool show_dialog(void *where, const char *text);
