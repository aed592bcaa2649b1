#include "cli/batch/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/file.h"
#include "formats/trajectory/records.h"

// The CRC-32 of any bytes that are followed by their own CRC-32, low byte first.
#define CRC_RESIDUE 0x2144df1cU

typedef struct Header {
    char magic[16];
    uint64_t program, input_hash, run_hash, dump_bytes;
} Header;

typedef struct Saving {
    OutputFile file;
    uLong checksum;
    Error *error;
} Saving;

int checkpoint_lock(const char *lock_path, const char *dump_path, int *refusal, Error *error) {
    struct stat about;
    if (lstat(lock_path, &about) == 0 && (!S_ISREG(about.st_mode) || about.st_size > 0)) {
        error_set(error, ERROR_INPUT, "%s is no lock of topple's; move or delete it, or give another -o",
                  lock_path);
        return -1;
    }
    for (;;) {
        int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
        if (lock < 0) {
            error_set(error, ERROR_RUN, "cannot write %s: %s", lock_path, strerror(errno));
            return -1;
        }
        int cause = flock(lock, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        bool taken = cause == EWOULDBLOCK;
        *refusal = taken ? 0 : cause;
        // A run that ended meanwhile has removed this file, and a third could lock a new one.
        if (!taken && (fstat(lock, &about) != 0 || about.st_nlink > 0)) return lock;
        close(lock);
        if (!taken) continue;
        error_set(error, ERROR_INPUT, "another run is writing %s; wait for it, or give this one another -o",
                  dump_path);
        return -1;
    }
}

void checkpoint_unlock(const char *lock_path, int lock) {
    unlink(lock_path);
    close(lock);
}

// Of the running program's own file; 0 if that cannot be read.
static uint64_t program_fingerprint;

static void take_fingerprint(void) {
    FileDigest digest;
    Error error = {0};
    if (file_digest("/proc/self/exe", &digest, &error))
        program_fingerprint = digest.size << 32 | digest.checksum;
    error_clear(&error);
}

static bool make_header(Header *header, const Checkpoint *checkpoint, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_fingerprint);
    *header = (Header){"topple resume\n", program_fingerprint, checkpoint->input_hash, checkpoint->run_hash,
                       checkpoint->dump_bytes};
    return program_fingerprint ||
           error_set(error, ERROR_RUN, "checkpoints need /proc/self/exe, which cannot be read");
}

// The modules report no cause of their own but a lack of memory.
static bool transfer_states(const Checkpoint *checkpoint, Snapshot *snapshot, Error *error) {
    bool ok = expectations_snapshot(checkpoint->expectations, snapshot) &&
              meter_snapshot(checkpoint->meter, snapshot) && SNAPSHOT_VALUE(snapshot, *checkpoint->solver);
    if (ok && !checkpoint->dump_bytes)
        ok = world_snapshot(checkpoint->world, snapshot) &&
             trajectory_writer_snapshot(checkpoint->writer, snapshot, error);
    return ok || (error->kind == ERROR_NONE && error_no_memory(error));
}

static bool save_bytes(void *context, void *bytes, size_t size) {
    Saving *saving = context;
    saving->checksum = crc32_z(saving->checksum, bytes, size);
    return file_write(&saving->file, bytes, size, saving->error);
}

static bool save_checksum(Saving *saving) {
    unsigned char bytes[4];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (unsigned char)(saving->checksum >> 8 * i);
    return save_bytes(saving, bytes, sizeof bytes);
}

bool checkpoint_save(const Checkpoint *checkpoint, Error *error) {
    Header header;
    Saving saving = {.error = error};
    Snapshot snapshot = {.transfer = save_bytes, .context = &saving};
    if (!make_header(&header, checkpoint, error) || !file_create(&saving.file, checkpoint->path, error))
        return false;
    saving.file.durable = true;
    if (SNAPSHOT_VALUE(&snapshot, header) && transfer_states(checkpoint, &snapshot, error) &&
        save_checksum(&saving))
        return file_commit(&saving.file, error);
    file_discard(&saving.file);
    return false;
}

static FILE *open_checkpoint(const Checkpoint *checkpoint, Error *error) {
    FILE *stream = fopen(checkpoint->path, "rb");
    if (!stream)
        error_set(error, errno == ENOMEM ? ERROR_RUN : ERROR_INPUT, "cannot read %s: %s", checkpoint->path,
                  strerror(errno));
    return stream;
}

static bool dump_is_the_result(const char *path, const Header *header) {
    RecordFile file;
    TrajectoryIndex index = {0};
    uint64_t offset;
    Error error = {0};
    bool same = record_file_open(&file, path, &error) && record_read_index(&file, &index, &offset, &error) &&
                index.summary.run_hash == header->run_hash && index.summary.bytes == header->dump_bytes;
    trajectory_index_free(&index);
    record_file_close(&file);
    error_clear(&error);
    return same;
}

static bool is_usable(const Checkpoint *checkpoint, const Header *header) {
    if (header->dump_bytes) return dump_is_the_result(checkpoint->dump_path, header);
    // A run that is killed just as its dump takes its name leaves a checkpoint with nothing to go on from.
    return access(checkpoint->unfinished_path, F_OK) == 0 || access(checkpoint->dump_path, F_OK) != 0;
}

bool checkpoint_verify(Checkpoint *checkpoint, bool *usable, Error *error) {
    Header wanted, found = {0};
    FILE *stream = make_header(&wanted, checkpoint, error) ? open_checkpoint(checkpoint, error) : NULL;
    if (!stream) return false;
    bool has_header = fread(&found, sizeof found, 1, stream) == 1;
    fclose(stream);
    FileDigest digest = {0};
    if (has_header && !file_digest(checkpoint->path, &digest, error)) return false;
    const char *fault = NULL;
    if (digest.checksum != CRC_RESIDUE || memcmp(found.magic, wanted.magic, sizeof found.magic) != 0)
        fault = "is damaged";
    else if (found.program != wanted.program)
        fault = "was written by another build of topple";
    else if (found.input_hash != wanted.input_hash)
        fault = "was written for another scenario, or before this one or its flags changed";
    if (fault)
        return error_set(error, ERROR_INPUT, "the checkpoint %s %s; delete it to start again", checkpoint->path,
                         fault);
    *usable = is_usable(checkpoint, &found);
    checkpoint->run_hash = *usable ? found.run_hash : 0;
    checkpoint->dump_bytes = *usable ? found.dump_bytes : 0;
    return true;
}

static bool restore_bytes(void *stream, void *bytes, size_t size) { return fread(bytes, size, 1, stream) == 1; }

// Without this a run would end well, and its dump be unreadable.
static bool verify_dump(const char *path, Error *error) {
    RecordFile file;
    Text buffer = {0};
    Record record = {.end = FIRST_RECORD_OFFSET};
    bool ok = record_file_open(&file, path, error);
    while (ok && record.end < file.size) ok = record_read(&file, record.end, &buffer, &record, error);
    text_free(&buffer);
    record_file_close(&file);
    return ok;
}

bool checkpoint_restore(const Checkpoint *checkpoint, Error *error) {
    FILE *stream = open_checkpoint(checkpoint, error);
    if (!stream) return false;
    Header header;
    Snapshot snapshot = {.restoring = true, .transfer = restore_bytes, .context = stream};
    bool ok = SNAPSHOT_VALUE(&snapshot, header) && transfer_states(checkpoint, &snapshot, error);
    if (feof(stream) || ferror(stream))
        ok = error_set(error, ERROR_RUN, "cannot read the whole of %s", checkpoint->path);
    fclose(stream);
    // Only now has the writer cut off what a killed run wrote after its checkpoint.
    return ok && (checkpoint->dump_bytes || verify_dump(checkpoint->unfinished_path, error));
}
