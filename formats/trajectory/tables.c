#include "formats/trajectory/tables.h"

static void wire_hash(Wire *wire, void *item, const Scene *scene) {
    (void)scene;
    wire_bytes(wire, item, sizeof(uint64_t));
}

// Rows that end before it are from before it was recorded, and give NaN.
static void wire_added_float(Wire *wire, double *value) {
    float number = wire->out ? (float)*value + 0.0F : NAN;
    if (wire->out || wire_left(wire)) WIRE_VALUE(wire, number);
    if (!wire->out) *value = (double)number;
}

static void wire_added_vector(Wire *wire, DVec3 *vector) {
    wire_added_float(wire, &vector->x);
    wire_added_float(wire, &vector->y);
    wire_added_float(wire, &vector->z);
}

static void wire_totals(Wire *wire, void *item, const Scene *scene) {
    (void)scene;
    Totals *totals = item;
    WIRE_VALUE(wire, totals->kinetic);
    WIRE_VALUE(wire, totals->potential);
    WIRE_VALUE(wire, totals->awake);
    WIRE_VALUE(wire, totals->contacts);
    wire_added_float(wire, &totals->elastic);
    wire_added_vector(wire, &totals->momentum);
    wire_added_vector(wire, &totals->angular_momentum);
}

static void wire_event(Wire *wire, void *item, const Scene *scene) {
    Event *event = item;
    wire_below(wire, &event->kind, EVENT_WAKE + 1);
    wire_below(wire, &event->a, event->kind == EVENT_JOINT_BREAK ? scene->joints.count : scene->bodies.count);
    wire_optional(wire, &event->b, scene->bodies.count);
    WIRE_VALUE(wire, event->impulse);
}

static void wire_hit(Wire *wire, void *item, const Scene *scene) {
    QueryHit *hit = item;
    wire_below(wire, &hit->query, scene->queries.count);
    wire_optional(wire, &hit->body, scene->bodies.count);
    WIRE_VALUE(wire, hit->distance);
    WIRE_VALUE(wire, hit->position);
    WIRE_VALUE(wire, hit->normal);
}

static void wire_contact(Wire *wire, void *item, const Scene *scene) {
    ContactState *contact = item;
    wire_below(wire, &contact->a, scene->bodies.count);
    wire_below(wire, &contact->b, scene->bodies.count);
    WIRE_VALUE(wire, contact->position);
    WIRE_VALUE(wire, contact->normal);
    WIRE_VALUE(wire, contact->separation);
    WIRE_VALUE(wire, contact->impulse);
}

static void wire_static_body(Wire *wire, void *item, const Scene *scene) {
    wire_below(wire, item, scene->static_count);
}

// The upper half of a float, rounded. It counts whole `unit`s, unless that is 0.
static void wire_short_float(Wire *wire, float *value, double unit) {
    float number = !wire->out ? 0 : unit > 0 ? (float)(round((double)*value / unit) + 0.0) : *value;
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint16_t half = (uint16_t)((bits + 0x8000) >> 16);
    WIRE_VALUE(wire, half);
    bits = (uint32_t)half << 16;
    memcpy(&number, &bits, sizeof number);
    if (!wire->out) *value = unit > 0 ? (float)((double)number * unit) : number;
}

static void wire_excursion(Wire *wire, void *item, const Scene *scene) {
    Excursion *excursion = item;
    for (size_t i = 0; i < COUNT_OF(excursion->lengths); i++)
        wire_short_float(wire, &excursion->lengths[i], scene->record.precision);
    wire_short_float(wire, &excursion->turn, scene->record.precision);
    if (!wire->out && !wire_left(wire)) {
        for (int axis = 0; axis < 3; axis++) excursion->swing[axis] = NAN;
        excursion->disabled_steps = NO_INDEX;
        return;
    }
    for (int axis = 0; axis < 3; axis++) wire_short_float(wire, &excursion->swing[axis], SWING_QUANTUM);
    WIRE_VALUE(wire, excursion->disabled_steps);
}

static void wire_direction(Wire *wire, float *value) {
    int8_t steps =
        (int8_t)(wire->out && isfinite(*value) ? roundf(float_clamp(*value, -1, 1) / DIRECTION_QUANTUM) : 0);
    bool kept = wire->out || wire_left(wire);
    if (kept) WIRE_VALUE(wire, steps);
    if (!wire->out) *value = kept ? (float)steps * DIRECTION_QUANTUM : NAN;
}

static void wire_load(Wire *wire, void *item, const Scene *scene) {
    (void)scene;
    JointLoad *load = item;
    wire_short_float(wire, &load->force, 0);
    wire_short_float(wire, &load->torque, 0);
    for (Vec3 *direction = load->directions; direction < load->directions + 2; direction++) {
        wire_direction(wire, &direction->x);
        wire_direction(wire, &direction->y);
        wire_direction(wire, &direction->z);
    }
}

static void wire_worst(Wire *wire, Worst *worst, bool pair, const Scene *scene) {
    wire_short_float(wire, &worst->value, 0);
    wire_optional(wire, &worst->a, scene->bodies.count);
    if (pair)
        wire_optional(wire, &worst->b, scene->bodies.count);
    else if (!wire->out)
        worst->b = NO_INDEX;
}

static void wire_solver(Wire *wire, void *item, const Scene *scene) {
    SolverReport *report = item;
    WIRE_VALUE(wire, report->substeps.value);
    wire_optional(wire, &report->substeps.a, scene->bodies.count);
    if (!wire->out) report->substeps.b = NO_INDEX;
    wire_worst(wire, &report->residual, false, scene);
    wire_worst(wire, &report->overlap, true, scene);
    wire_worst(wire, &report->energy_removed, false, scene);
    wire_worst(wire, &report->unmet, true, scene);
}

static const struct {
    uint32_t tag;
    size_t item_size;
    void (*wire_item)(Wire *wire, void *item, const Scene *scene);
} KINDS[TABLE_COUNT] = {
    [TABLE_HASHES] = {TAG('H', 'A', 'S', 'H'), sizeof(uint64_t), wire_hash},
    [TABLE_TOTALS] = {TAG('T', 'O', 'T', 'L'), sizeof(Totals), wire_totals},
    [TABLE_EVENTS] = {TAG('E', 'V', 'N', 'T'), sizeof(Event), wire_event},
    [TABLE_HITS] = {TAG('H', 'I', 'T', 'S'), sizeof(QueryHit), wire_hit},
    [TABLE_CONTACTS] = {TAG('C', 'O', 'N', 'T'), sizeof(ContactState), wire_contact},
    [TABLE_DISABLED] = {TAG('G', 'O', 'N', 'E'), sizeof(uint32_t), wire_static_body},
    [TABLE_EXCURSIONS] = {TAG('E', 'X', 'C', 'U'), sizeof(Excursion), wire_excursion},
    [TABLE_LOADS] = {TAG('L', 'O', 'A', 'D'), sizeof(JointLoad), wire_load},
    [TABLE_SOLVER] = {TAG('S', 'O', 'L', 'V'), sizeof(SolverReport), wire_solver},
};

void slice_table_free(SliceTable *table) {
    text_free(&table->rows);
    text_free(&table->planes);
}

// Byte j of line i becomes byte i of line j, in tiles that fit the cache.
static void transpose(const Text *from, size_t lines, Text *to) {
    enum { TILE = 64 };
    size_t length = from->count / lines;
    to->count = 0;
    char *bytes = text_room(to, from->count);
    if (!bytes) return;
    for (size_t top = 0; top < lines; top += TILE)
        for (size_t left = 0; left < length; left += TILE)
            for (size_t j = left; j < left + TILE && j < length; j++)
                for (size_t i = top; i < top + TILE && i < lines; i++)
                    bytes[j * lines + i] = from->items[i * length + j];
    to->count = from->count;
}

void slice_table_add(SliceTable *table, TableKind kind, uint32_t step, const void *items, size_t count,
                     const Scene *scene) {
    Wire wire = {.out = &table->rows};
    for (size_t i = 0; i < count; i++) {
        size_t start = table->rows.count;
        WIRE_VALUE(&wire, step);
        KINDS[kind].wire_item(&wire, (char *)items + i * KINDS[kind].item_size, scene);
        table->row_size = (uint32_t)(table->rows.count - start);
    }
}

void slice_table_pack(SliceTable *table, TableKind kind, Packer *packer, Text *out) {
    if (table->rows.failed) out->failed = true;
    if (!table->rows.count || out->failed) return;
    size_t mark = wire_begin_section(out, KINDS[kind].tag);
    text_add_bytes(out, &table->row_size, sizeof table->row_size);
    transpose(&table->rows, table->rows.count / table->row_size, &table->planes);
    pack_bytes(packer, PACK_NOISE, &table->planes, out);
    wire_end(out, mark);
    table->rows.count = 0;
}

void slice_table_unpack(SliceTable *table, TableKind kind, Wire *sections) {
    Wire section = wire_section(sections, KINDS[kind].tag);
    table->rows.count = table->taken = 0;
    if (wire_left(&section)) {
        WIRE_VALUE(&section, table->row_size);
        if (unpack_bytes(&section, &table->planes) &&
            wire_require(&section, table->row_size > sizeof(uint32_t) && table->planes.count > 0 &&
                                       table->planes.count % table->row_size == 0))
            transpose(&table->planes, table->row_size, &table->rows);
    }
    wire_allocated(&section, !table->rows.failed);
    wire_join(sections, &section);
}

uint32_t slice_table_next_step(const SliceTable *table) {
    uint32_t step = NO_INDEX;
    if (table->taken < table->rows.count) memcpy(&step, table->rows.items + table->taken, sizeof step);
    return step;
}

bool slice_table_take(SliceTable *table, TableKind kind, void *item, const Scene *scene) {
    Wire wire =
        wire_reading(table->rows.items + table->taken + sizeof(uint32_t), table->row_size - sizeof(uint32_t));
    table->taken += table->row_size;
    KINDS[kind].wire_item(&wire, item, scene);
    return wire_is_sound(&wire);
}
