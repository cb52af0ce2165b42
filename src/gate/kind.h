/* What the gate knows of one kind of action. Each is a file in kinds/, and a row in kind.c. */
#ifndef SP_GATE_KIND_H
#define SP_GATE_KIND_H

#include "brokers/broker.h"
#include "gate/describe.h"

/* Any member may be NULL. All but the broker see only resolved drafts, except `digest`. */
typedef struct {
    const sp_broker *broker; /* NULL for what the agent carries out, and for no effect at all */

    /* Adds what it needs leave for. */
    void (*derive)(sp_deriver *deriver, const sp_draft *draft);

    /* Adds all that the broker acts on. */
    void (*digest)(sp_hasher *hasher, const sp_draft *draft);

    /* Its lines in an approval, in place of the arguments; and its diff, made on a worker. */
    void (*show)(sp_buf *out, const sp_description *description);
    void (*diff)(sp_buf *out, const sp_workspace *workspace, const sp_draft *draft);

    /* Whether it changes nothing, so that it need not wait for its audit row to reach the disk. */
    bool (*only_reads)(const sp_draft *draft);
} sp_kind;

const sp_kind *sp_kind_of(const sp_draft *draft);

/* Other kinds build on this one. */
extern const sp_kind sp_fetch_kind;

/* For `only_reads`. */
bool sp_always_reads(const sp_draft *draft);
bool sp_reads_if_safe(const sp_draft *draft);

#endif
