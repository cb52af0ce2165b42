/* A passage's rows in the audit trail. */
#ifndef SP_GATE_AUDIT_H
#define SP_GATE_AUDIT_H

#include "gate/passage.h"

/* The last step before the effect. It fails if the row cannot be stored. */
sp_error *sp_passage_audit_dispatch(sp_passage *passage);

void sp_passage_audit_outcome(sp_passage *passage, const sp_error *error);

#endif
