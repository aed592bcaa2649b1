#include "cli/reports/summary.h"

#include <inttypes.h>
#include <string.h>

#include "cli/reports/solver.h"

const char *summary_result_name(const Outcome *outcome) {
    static const char *const names[] = {[STATUS_OK] = "ok",
                                        [STATUS_DIFFERENT] = "expectation_failed",
                                        [STATUS_BAD_INPUT] = "bad_input",
                                        [STATUS_FAILED] = "failed"};
    return outcome->interrupted ? "interrupted" : names[outcome->status];
}

void summary_print_title(FILE *stream, const RunSummary *summary) {
    print_plain(stream, summary->scenario);
    for (size_t i = 0; i < summary->sweep->key_count; i++)
        fprintf(stream, " %s%s=%s", i ? "" : "with ", summary->sweep->keys[i].path,
                sweep_value(summary->sweep, i, summary->combination));
}

static void print_contents(FILE *stream, const Outcome *outcome) {
    print_count(stream, outcome->bodies, "body", "bodies");
    if (outcome->joints) {
        fputs(", ", stream);
        print_count(stream, outcome->joints, "joint", "joints");
    }
    if (outcome->cloths) {
        fputs(", ", stream);
        print_count(stream, outcome->cloths, "cloth", "cloths");
        fprintf(stream, " (%zu particles)", outcome->particles);
    }
}

static void print_speed(FILE *stream, const RunSummary *summary) {
    const Outcome *outcome = summary->outcome;
    uint32_t steps = outcome->last_step - outcome->first_step;
    fprintf(stream, "  time    %.3f s", outcome->total_seconds);
    if (steps && outcome->step_seconds > 0) {
        double speed = steps / outcome->rate / outcome->step_seconds;
        fprintf(stream, "; %.3f ms a step, %.*f times real time", 1000 * outcome->step_seconds / steps,
                speed < 10 ? 2 : 0, speed);
    }
    fputs(" (", stream);
    print_count(stream, summary->batch->threads, "thread", "threads");
    fprintf(stream, ", %s", isa_name(summary->batch->isa));
    if (outcome->device.name) fprintf(stream, ", fabric on %s", outcome->device.name);
    fputs(")\n", stream);
}

static void print_measures(FILE *stream, const MeasureResults *measures) {
    for (size_t i = 0; i < measures->list.count; i++) {
        const MeasureResult *result = &measures->list.items[i];
        fputs("  measure ", stream);
        print_plain(stream, result->name);
        fprintf(stream, ": %s\n", measure_reading(result->value, result->unit).text);
    }
}

void summary_print(FILE *stream, const RunSummary *summary) {
    const Outcome *outcome = summary->outcome;
    summary_print_title(stream, summary);
    fputs(": ", stream);
    print_count(stream, outcome->last_step, "step", "steps");
    fprintf(stream, " (%.6g s) of ", outcome->last_step / outcome->rate);
    print_contents(stream, outcome);
    if (outcome->first_step) fprintf(stream, ", resumed at step %u", outcome->first_step);
    fputc('\n', stream);
    print_speed(stream, summary);
    fprintf(stream, "  hash    %016" PRIx64 "\n", outcome->hash);
    print_measures(stream, &outcome->measures);
    if (outcome->expectations) {
        fprintf(stream, "  expect  %zu of %zu ",
                outcome->failed_expectations ? outcome->failed_expectations : outcome->met_expectations,
                outcome->expectations);
        print_inked(stream, outcome->failed_expectations ? INK_RED : INK_GREEN,
                    outcome->failed_expectations ? "failed" : "met");
        fputc('\n', stream);
    }
    if (!summary->output) return;
    fputs("  wrote   ", stream);
    print_plain(stream, summary->output);
    fputs(" (", stream);
    print_size(stream, outcome->bytes);
    fputs(")\n", stream);
}

static void print_stage(FILE *stream, const Outcome *outcome, const char *name, double seconds) {
    uint32_t steps = outcome->last_step - outcome->first_step;
    fprintf(stream, "  %-18s%10.4f%12.4f%7.1f%%\n", name, seconds, steps ? 1000 * seconds / steps : 0,
            100 * seconds / outcome->total_seconds);
}

static void print_device(FILE *stream, const Outcome *outcome) {
    const DeviceRecord *device = &outcome->device;
    double steps = count_max(outcome->last_step - outcome->first_step, 1);
    fprintf(stream, "  %-24s%10s%12s%18s\n", "kernel", "seconds", "ms a step", "launches a step");
    for (const KernelUse *next = device->kernels; next < device->kernels + device->kernel_count; next++)
        fprintf(stream, "  %-24s%10.4f%12.4f%18.1f\n", next->name, next->seconds, 1000 * next->seconds / steps,
                (double)next->launches / steps);
    fprintf(stream, "  a step sends %.3f MB, fetches %.3f MB and waits %.1f times; the device holds %.0f MB\n",
            (double)device->traffic.sent / 1e6 / steps, (double)device->traffic.fetched / 1e6 / steps,
            (double)device->traffic.waits / steps, (double)device->traffic.memory / 1e6);
}

void summary_print_profile(FILE *stream, const Outcome *outcome) {
    fprintf(stream, "  %-18s%10s%12s%8s\n", "stage", "seconds", "ms a step", "share");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        print_stage(stream, outcome, profile_stage_name(stage), outcome->profile.seconds[stage]);
    print_stage(stream, outcome, "loading, writing", outcome->total_seconds - outcome->step_seconds);
    if (outcome->serial_seconds < outcome->step_seconds)
        print_stage(stream, outcome, "(on one thread)", outcome->serial_seconds);
    if (outcome->device.name) print_device(stream, outcome);
    solver_summary_print_islands(stream, &outcome->hotspots);
}

static void add_json_profile(Text *text, const Profile *profile) {
    text_add(text, ",\"profile\":{");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        text_add(text, stage ? ",\"" : "\"");
        for (const char *next = profile_stage_name(stage); *next; next++)
            text_add_bytes(text, *next == ' ' ? "_" : next, 1);
        text_format(text, "\":%.9f", profile->seconds[stage]);
    }
    text_add_char(text, '}');
}

static void add_json_device(Text *text, const DeviceRecord *device, bool with_profile) {
    text_add(text, device->name ? ",\"device\":{\"name\":" : ",\"device\":null");
    if (!device->name) return;
    text_add_json(text, device->name);
    uint64_t launches = 0;
    for (size_t i = 0; i < device->kernel_count; i++) launches += device->kernels[i].launches;
    text_format(text, ",\"failed\":%s,\"launches\":%" PRIu64 ",\"waits\":%" PRIu64,
                device->failed ? "true" : "false", launches, device->traffic.waits);
    text_format(text, ",\"bytes_sent\":%" PRIu64 ",\"bytes_fetched\":%" PRIu64 ",\"bytes_held\":%" PRIu64,
                device->traffic.sent, device->traffic.fetched, device->traffic.memory);
    for (size_t i = 0; with_profile && i < device->kernel_count; i++)
        text_format(text, "%s\"%s\":{\"launches\":%" PRIu64 ",\"seconds\":%.9f}", i ? "," : ",\"kernels\":{",
                    device->kernels[i].name, device->kernels[i].launches, device->kernels[i].seconds);
    text_add(text, with_profile ? "}}" : "}");
}

static void add_json_sweep(Text *text, const RunSummary *summary) {
    text_add(text, ",\"sweep\":{");
    for (size_t i = 0; i < summary->sweep->key_count; i++) {
        if (i) text_add_char(text, ',');
        text_add_json(text, summary->sweep->keys[i].path);
        text_add_char(text, ':');
        text_add_json(text, sweep_value(summary->sweep, i, summary->combination));
    }
    text_add_char(text, '}');
}

void summary_add_json(Text *text, const RunSummary *summary, bool with_profile) {
    Outcome *outcome = summary->outcome;
    text_add(text, "{\"scenario\":");
    text_add_json(text, summary->scenario);
    if (summary->sweep->key_count) add_json_sweep(text, summary);
    text_format(
        text, ",\"result\":\"%s\",\"steps\":%u,\"bodies\":%zu,\"joints\":%zu,\"cloths\":%zu,\"particles\":%zu",
        summary_result_name(outcome), outcome->last_step, outcome->bodies, outcome->joints, outcome->cloths,
        outcome->particles);
    text_format(text, ",\"threads\":%u,\"isa\":\"%s\"", summary->batch->threads, isa_name(summary->batch->isa));
    if (outcome->finished)
        text_format(text, ",\"hash\":\"%016" PRIx64 "\"", outcome->hash);
    else
        text_add(text, ",\"hash\":null");
    text_add(text, summary->output ? ",\"output\":" : ",\"output\":null");
    if (summary->output) text_add_json(text, summary->output);
    text_format(text, ",\"bytes\":%" PRIu64 ",\"step_seconds\":%.9f,\"total_seconds\":%.9f", outcome->bytes,
                outcome->step_seconds, outcome->total_seconds);
    text_format(text, ",\"serial_seconds\":%.9f", outcome->serial_seconds);
    text_format(text, ",\"expectations\":%zu,\"failed_expectations\":%zu", outcome->expectations,
                outcome->failed_expectations);
    if (outcome->first_step) text_format(text, ",\"resumed_at\":%u", outcome->first_step);
    solver_summary_add_json(text, outcome);
    text_add(text, ",\"measures\":");
    measure_results_add_json(text, &outcome->measures);
    add_json_device(text, &outcome->device, with_profile);
    if (with_profile) {
        add_json_profile(text, &outcome->profile);
        solver_summary_add_json_islands(text, &outcome->hotspots);
    }
    text_add(text, "}\n");
}
