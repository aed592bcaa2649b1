// Makes the nodes of a scenario's tree from numbers and text.
#include "formats/scenario/robot/maker.h"

// A list has room for the next power of two of its count.
void robot_append(Reader *reader, Node *list, Node item) {
    if ((list->count & (list->count - 1)) || reader_own_items(reader, list, list->count ? list->count : 1))
        list->items[list->count++] = item;
}

void robot_set(Reader *reader, Node *mapping, const char *key, Node value) {
    if (!reader_own_items(reader, mapping, 1)) return;
    *node_key(mapping, mapping->count) = node_text_at(&value, key);
    *node_value(mapping, mapping->count++) = value;
}

// A name may be ~ or null.
void robot_set_text(Reader *reader, Node *mapping, const char *key, const char *text) {
    Node value = node_text_at(mapping, text);
    value.quoted = node_is_null(&value);
    robot_set(reader, mapping, key, value);
}

// All but positions are kept as floats, for which nine digits are enough.
static Node number_at(Reader *reader, const Node *place, double value) {
    return node_text_at(place, reader_format(reader, "%.9g", fabs(value) < 1e-30 ? 0 : value));
}

void robot_set_number(Reader *reader, Node *mapping, const char *key, double value) {
    robot_set(reader, mapping, key, number_at(reader, mapping, value));
}

Node robot_vector(Reader *reader, const Node *place, DVec3 vector) {
    Node list = node_at(place, NODE_LIST);
    robot_append(reader, &list, number_at(reader, place, vector.x));
    robot_append(reader, &list, number_at(reader, place, vector.y));
    robot_append(reader, &list, number_at(reader, place, vector.z));
    return list;
}

void robot_set_pose(Reader *reader, Node *mapping, WorldPose pose) {
    Node turn = robot_vector(reader, mapping, dvec3_from(quat_vector(pose.orientation)));
    robot_append(reader, &turn, number_at(reader, mapping, (double)pose.orientation.w));
    robot_set(reader, mapping, "position", robot_vector(reader, mapping, pose.position));
    if (!vec3_is_zero(quat_vector(pose.orientation))) robot_set(reader, mapping, "orientation", turn);
}

Node robot_entry(Reader *reader, const Node *place, const char *name) {
    Node entry = node_at(place, NODE_MAPPING);
    robot_set_text(reader, &entry, "name", name);
    return entry;
}
