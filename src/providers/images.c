#include "providers/images.h"

#include "base/encoding.h"
#include "base/id.h"
#include "base/image.h"
#include "base/json_write.h"
#include "providers/codec.h"
#include "providers/codecs/assembly.h"
#include "providers/fault.h"

#include <strings.h>

enum { FIELD_COUNT = 6 };

typedef struct {
    const char *name, *value; /* a NULL value is not sent */
} field;

sp_error *sp_image_plan(sp_plan *plan, const sp_model_task *task, sp_items overrides)
{
    sp_route *route = plan->routes;
    sp_target *target = &route->target;
    plan->count = 1;
    target->model = task->image_model;
    route->info = sp_catalogue_find(target->vendor->name, target->model, overrides);
    route->max_concurrent = 0;
    if (target->vendor != &sp_host_vendor && target->protocol != SP_PROTOCOL_ANTHROPIC &&
        !route->has_token)
        return NULL;
    return sp_error_new(SEEPIENT_UNSUPPORTED,
                        "The account \"%s\" cannot make images. The host can set toolSettings."
                        "generate_image.providerAccount to one that speaks OpenAI's or Gemini's "
                        "API, with a key or no credential.",
                        target->account);
}

/* The GPT image models refuse response_format, and older ones refuse output_format. */
static void list_fields(const sp_model_task *task, field fields[FIELD_COUNT])
{
    bool is_gpt = strstr(task->image_model, "gpt-image");
    fields[0] = (field){"model", task->image_model};
    fields[1] = (field){"prompt", task->prompt};
    fields[2] = (field){"size", task->size};
    fields[3] = (field){"quality", task->quality};
    fields[4] = (field){"output_format", is_gpt ? task->format : NULL};
    fields[5] = (field){"response_format", is_gpt ? NULL : "b64_json"};
}

static void put_generation(sp_buf *out, const sp_model_task *task)
{
    field fields[FIELD_COUNT];
    list_fields(task, fields);
    sp_put_object(out, NULL);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (fields[i].value)
            sp_put_string(out, fields[i].name, fields[i].value);
    sp_end_object(out);
}

/* No name that the model chose goes into a part's header. */
static void put_edit(sp_buf *out, const sp_model_task *task, const char *boundary)
{
    field fields[FIELD_COUNT];
    list_fields(task, fields);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (fields[i].value)
            sp_buf_format(out, "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n",
                          boundary, fields[i].name, fields[i].value);
    bool has_many = task->picture_count > 1 && !task->pictures[1].is_mask;
    for (size_t i = 0; i < task->picture_count; i++) {
        const sp_picture *picture = &task->pictures[i];
        const char *name = has_many ? "image[]" : "image";
        sp_buf_format(out,
                      "--%s\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"%zu.%s\"\r\n"
                      "Content-Type: %s\r\n\r\n",
                      boundary, picture->is_mask ? "mask" : name, i,
                      picture->media_type + strlen("image/"), picture->media_type);
        sp_buf_add_text(out, picture->bytes);
        sp_buf_add(out, "\r\n");
    }
    sp_buf_format(out, "--%s--\r\n", boundary);
}

/* Gemini takes a shape in place of a size: the nearest of those that it has. */
static const char *aspect_ratio(const char *size)
{
    static const char *const ratios[] = {"9:16", "2:3", "3:4", "4:5",  "1:1",
                                         "5:4",  "4:3", "3:2", "16:9", "21:9"};
    char *rest;
    double wanted = (double)strtol(size, &rest, 10);
    wanted /= (double)strtol(rest + 1, NULL, 10);
    const char *best = NULL;
    double least = 0;
    for (size_t i = 0; i < SP_COUNT(ratios); i++) {
        double ratio = (double)strtol(ratios[i], &rest, 10);
        ratio /= (double)strtol(rest + 1, NULL, 10);
        double gap = SP_MAX(ratio / wanted, wanted / ratio);
        if (!best || gap < least) {
            best = ratios[i];
            least = gap;
        }
    }
    return best;
}

static void put_gemini(sp_buf *out, const sp_model_task *task)
{
    sp_buf_add(out, "{\"contents\":[{\"role\":\"user\",\"parts\":[{");
    sp_put_string(out, "text", task->prompt);
    sp_end_object(out);
    for (size_t i = 0; i < task->picture_count; i++) {
        sp_buf_format(out, ",{\"inlineData\":{\"mimeType\":\"%s\",\"data\":\"",
                      task->pictures[i].media_type);
        sp_base64_encode(out, task->pictures[i].bytes);
        sp_buf_add(out, "\"}}");
    }
    sp_buf_add(out, "]}],\"generationConfig\":{\"responseModalities\":[\"TEXT\",\"IMAGE\"]");
    if (task->size)
        sp_buf_format(out, ",\"imageConfig\":{\"aspectRatio\":\"%s\"}", aspect_ratio(task->size));
    sp_buf_add(out, "}}");
}

/* The conversation's endpoint with another ending. The base URL's own query stays. */
static sp_error *change_url(sp_line *line, const char *ending)
{
    sp_arena *arena = &line->arena;
    const sp_codec *codec = sp_codec_of(line->route->target.protocol);
    const char *old = line->url.url;
    const char *query = strchrnul(old, '?');
    size_t kept =
        (size_t)(query - old) - strlen(codec->after_model ? codec->after_model : codec->path);
    size_t query_length = strlen(query) - (codec->query ? 1 + strlen(codec->query) : 0);
    const char *text =
        sp_arena_format(arena, "%.*s%s%.*s", (int)kept, old, ending, (int)query_length, query);
    return arena->failed ? sp_error_no_memory() : sp_url_parse(arena, text, NULL, &line->url);
}

static sp_strings make_headers(sp_arena *arena, sp_strings usual, const char *content_type)
{
    sp_strings headers = {sp_arena_alloc(arena, usual.count + 1, sizeof(const char *))};
    if (!headers.items)
        return headers;
    headers.items[headers.count++] = sp_arena_format(arena, "Content-Type: %s", content_type);
    for (size_t i = 0; i < usual.count; i++)
        if (strncasecmp(usual.items[i], "Content-Type:", strlen("Content-Type:")) != 0 &&
            strncasecmp(usual.items[i], "Accept:", strlen("Accept:")) != 0)
            headers.items[headers.count++] = usual.items[i];
    return headers;
}

sp_error *sp_image_encode(sp_line *line, const sp_model_task *task, sp_text *request)
{
    sp_arena *arena = &line->arena;
    const char *content_type = "application/json";
    const char *ending = task->picture_count ? "/images/edits" : "/images/generations";
    sp_buf body = {0};
    if (line->route->target.protocol == SP_PROTOCOL_GEMINI) {
        if (task->picture_count && task->pictures[task->picture_count - 1].is_mask)
            return sp_error_new(SEEPIENT_UNSUPPORTED, "This image model takes no mask. Say in the "
                                                      "prompt which part to change.");
        ending = ":generateContent";
        put_gemini(&body, task);
    } else if (task->picture_count) {
        sp_id boundary = sp_id_new();
        content_type = sp_arena_format(arena, "multipart/form-data; boundary=%s", boundary.text);
        put_edit(&body, task, boundary.text);
    } else {
        put_generation(&body, task);
    }
    *request = sp_arena_adopt(arena, &body);
    line->headers = make_headers(arena, line->headers, content_type);
    return change_url(line, ending);
}

typedef struct {
    const char *base64;
    const char *excuse; /* for there being no image, or NULL */
    bool has_usage;
} reading;

static reading read_openai(const sp_json *response, sp_usage *usage)
{
    const sp_json *counts = sp_json_get(response, "usage");
    const sp_json *first = sp_json_pointer(response, "/data/0");
    sp_read_count(counts, "input_tokens", &usage->input);
    return (reading){sp_json_get_words(first, "b64_json"),
                     sp_json_get_words(first, "url")
                         ? "it gave a link, which is not followed, in place of b64_json"
                         : sp_json_get_words(sp_json_get(response, "error"), "message"),
                     sp_read_count(counts, "output_tokens", &usage->output)};
}

/* A model that thinks may draw sketches first. */
static reading read_gemini(const sp_json *response, sp_usage *usage)
{
    const sp_json *counts = sp_json_get(response, "usageMetadata");
    const sp_json *candidate = sp_json_pointer(response, "/candidates/0");
    reading found = {.excuse = candidate ? sp_json_get_words(candidate, "finishReason")
                                         : sp_json_string(sp_json_pointer(
                                               response, "/promptFeedback/blockReason")),
                     .has_usage = sp_read_count(counts, "promptTokenCount", &usage->input)};
    sp_read_count(counts, "candidatesTokenCount", &usage->output);
    sp_read_count(counts, "thoughtsTokenCount", &usage->reasoning);
    usage->output += usage->reasoning;
    SP_JSON_EACH (part, sp_json_pointer(candidate, "/content/parts")) {
        const char *data = sp_json_get_words(sp_json_get(part, "inlineData"), "data");
        const char *text = sp_json_get_words(part, "text");
        if (sp_json_bool(sp_json_get(part, "thought")))
            continue;
        found.base64 = data ? data : found.base64;
        found.excuse = text ? text : found.excuse;
    }
    return found;
}

sp_error *sp_image_decode(const sp_route *route, sp_text body, sp_buf *image, sp_usage *usage)
{
    sp_json *response;
    sp_error *error = sp_json_parse_lenient(body, &response);
    reading found = route->target.protocol == SP_PROTOCOL_GEMINI ? read_gemini(response, usage)
                                                                 : read_openai(response, usage);
    sp_model_charge(&route->info, usage);
    usage->unpriced |= !found.has_usage;
    if (error)
        error = sp_error_wrap(error, SEEPIENT_PROVIDER_ERROR, "The answer is not the API's");
    else if (!found.base64)
        error = sp_error_new(SEEPIENT_PROVIDER_ERROR, "The model gave no image: %.1000s",
                             found.excuse ? found.excuse : "it did not say why");
    else if (sp_base64_is_valid(sp_text_of(found.base64)))
        sp_base64_decode(image, sp_text_of(found.base64));
    sp_json_free(response);
    if (error || image->failed)
        return error ? error : sp_error_no_memory();
    if (!sp_image_type(sp_buf_text(image)) || sp_image_is_cut_short(sp_buf_text(image)))
        return sp_error_new(SEEPIENT_PROVIDER_ERROR,
                            "What the server sent is not a whole image in base64.");
    return NULL;
}
