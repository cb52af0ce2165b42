/* An entry of the option `sources`. */
#include "brokers/skills/discovery.h"

const sp_shape sp_skill_source_shape = {
    .fields =
        (const sp_field[]){
            SP_FIELD("directory", STRING, sp_skill_source, directory),
            SP_FIELD("content", STRING, sp_skill_source, content),
            SP_FIELD("files", JSON, sp_skill_source, files, .json_type = SEEPIENT_TYPE_OBJECT),
            {0},
        },
    .size = sizeof(sp_skill_source),
};
