/* OpenAI's Images API, and Gemini's image output. Pure, as a codec is. */
#ifndef SP_PROVIDERS_IMAGES_H
#define SP_PROVIDERS_IMAGES_H

#include "providers/line.h"

/* Turns the plan for a conversation into one for the task's image model, with no fallback. */
sp_error *sp_image_plan(sp_plan *plan, const sp_model_task *task, sp_items overrides);

/* Points a line that is addressed for conversation at images. The body is in the line's arena. */
sp_error *sp_image_encode(sp_line *line, const sp_model_task *task, sp_text *request);

/* Reads a response with a 2xx status. The usage is filled in and priced also after an error. */
sp_error *sp_image_decode(const sp_route *route, sp_text body, sp_buf *image, sp_usage *usage);

#endif
