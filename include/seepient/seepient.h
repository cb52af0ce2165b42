/*
 * libseepient: run an LLM agent inside your program, and stay in control of it.
 *
 * Include this header alone. These rules hold for every function unless it says otherwise:
 *
 * - Text is UTF-8 and inputs are copied. A `const` pointer that is returned is borrowed from the
 *   handle it came from. Any other is yours, to pass to its `_free` function.
 * - Handles can be freed in any order. Freeing never blocks, and freeing NULL does nothing.
 * - Output arguments are always written, with NULL on failure. `error` itself may be NULL.
 * - A NULL handle gives SEEPIENT_INVALID_ARGUMENT, or an empty value where no status is returned.
 * - Any thread may use a handle. Options and drafts must not be changed while another thread uses
 *   them.
 * - Your callbacks run only on a thread of yours, inside a call of yours, with no lock held.
 *   Stores are the one exception; see store.h.
 * - After fork(), handles inherited from the parent give SEEPIENT_FORKED.
 */
#ifndef SEEPIENT_H
#define SEEPIENT_H

#include <seepient/admin.h>
#include <seepient/draft.h>
#include <seepient/error.h>
#include <seepient/event.h>
#include <seepient/mcp.h>
#include <seepient/observe.h>
#include <seepient/options.h>
#include <seepient/result.h>
#include <seepient/run.h>
#include <seepient/session.h>
#include <seepient/store.h>
#include <seepient/suspend.h>
#include <seepient/tools.h>
#include <seepient/types.h>
#include <seepient/value.h>
#include <seepient/web.h>

#endif
