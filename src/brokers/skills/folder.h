/* Reading from a skill's folder: the read broker does it, with that folder for a workspace. */
#ifndef SP_BROKERS_SKILLS_FOLDER_H
#define SP_BROKERS_SKILLS_FOLDER_H

#include "base/skill.h"
#include "brokers/broker.h"
#include "brokers/files/tree.h"

/* Blocks. The state directory stays closed in it, unless the skill is one of those kept there. */
sp_workspace sp_skill_folder(sp_arena *arena, const sp_workspace *workspace, const sp_skill *skill);

#endif
