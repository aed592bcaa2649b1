#include "formats/viewer/skins.h"

#include "formats/viewer/packet.h"

// As in web/skin.js.
enum { BONE_NUMBERS = 12 };
#define WEIGHT_QUANTUM 0x1p-16
#define AXIS_QUANTUM 0x1p-20

void skins_pack_rig(Text *packet, const Rig *rig, uint32_t vertex_count, double quantum) {
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        packet_add(packet, rig->weight_starts[vertex + 1] - rig->weight_starts[vertex]);
        for (uint32_t i = rig->weight_starts[vertex]; i < rig->weight_starts[vertex + 1]; i++) {
            packet_add(packet, rig->weights[i].node);
            packet_add(packet, packet_round((double)rig->weights[i].weight, WEIGHT_QUANTUM));
        }
    }
    packet_add(packet, rig->node_count);
    packet_add(packet, rig->morph_count);
    for (const RigMorph *morph = rig->morphs; morph < rig->morphs + rig->morph_count; morph++) {
        packet_add(packet, morph->count);
        for (uint32_t i = 0; i < morph->count; i++) {
            packet_add(packet, morph->vertices[i]);
            for (int axis = 0; axis < 3; axis++)
                packet_add(packet, packet_round((double)vec3_component(morph->offsets[i], axis), quantum));
        }
    }
}

size_t skins_row_width(const ViewerScene *shown) {
    const Scene *scene = &shown->header->scene;
    size_t width = 0;
    for (size_t i = 0; i < shown->characters.count; i++) {
        const Rig *rig = &scene->rigs.items[scene->characters.items[shown->characters.items[i]].rig];
        width += (size_t)BONE_NUMBERS * rig->node_count + rig->morph_count;
    }
    return width;
}

static int64_t *add_vector(int64_t *row, DVec3 vector, double quantum) {
    *row++ = packet_round(vector.x, quantum);
    *row++ = packet_round(vector.y, quantum);
    *row++ = packet_round(vector.z, quantum);
    return row;
}

void skins_fill_row(const ViewerScene *shown, uint32_t step, double place_quantum, int64_t *row) {
    const Scene *scene = &shown->header->scene;
    for (size_t i = 0; i < shown->characters.count; i++) {
        const SceneCharacter *character = &scene->characters.items[shown->characters.items[i]];
        const Rig *rig = &scene->rigs.items[character->rig];
        const RigPose *pose = poser_pose(&shown->poser, scene, shown->characters.items[i], step);
        for (const Affine *bone = pose->bones; bone < pose->bones + rig->node_count; bone++) {
            const Vec3 axes[] = {bone->linear.x, bone->linear.y, bone->linear.z};
            for (size_t k = 0; k < COUNT_OF(axes); k++)
                row = add_vector(row, dvec3_from(quat_rotate(character->pose.orientation, axes[k])),
                                 AXIS_QUANTUM);
            row = add_vector(row, world_pose_apply(character->pose, bone->shift), place_quantum);
        }
        for (uint32_t k = 0; k < rig->morph_count; k++)
            *row++ = packet_round((double)pose->morph_weights[k], WEIGHT_QUANTUM);
    }
}
