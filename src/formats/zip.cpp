#include "formats/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "formats/bytes.h"

namespace opwright::formats {
namespace {

constexpr std::string_view kMember = "PK\3\4";
constexpr std::string_view kEntry = "PK\1\2";
constexpr std::string_view kEnd = "PK\5\6";
constexpr std::string_view kWideEnd = "PK\6\6";
constexpr std::string_view kWideEndLocator = "PK\6\7";
constexpr uint16_t kWideFields = 1;
constexpr uint32_t kIsWide = UINT32_MAX;
constexpr uint16_t kStored = 0;

[[noreturn]] void refuse(const char* cause) { fail(OW_INVALID_ARGUMENT, "the archive {}", cause); }

Cursor behind(std::string_view signature, std::string_view archive, size_t place) {
  Cursor cursor(archive, place);
  if (cursor.take(signature.size()) != signature) refuse("is corrupt");
  return cursor;
}

uint32_t checksum(uint32_t earlier, std::string_view bytes) {
  return bytes.empty()
             ? earlier
             : crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// It grows as it goes, since the stated size may be a lie.
std::string inflated(std::string_view packed, uint64_t size) {
  z_stream stream = {};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, &inflateEnd);
  std::string plain;
  char piece[1 << 16];
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
      stream.avail_in = std::min<size_t>(packed.size(), INT32_MAX);
      packed.remove_prefix(stream.avail_in);
    }
    stream.next_out = reinterpret_cast<Bytef*>(piece);
    stream.avail_out = sizeof piece;
    status = inflate(&stream, Z_NO_FLUSH);
    plain.append(piece, sizeof piece - stream.avail_out);
    if ((status != Z_OK && status != Z_STREAM_END) || plain.size() > size) refuse("is corrupt");
  }
  return plain;
}

struct Entry {
  explicit Entry(Cursor& cursor) {
    if (cursor.take(kEntry.size()) != kEntry) refuse("is corrupt");
    cursor.take(4);
    if ((cursor.number<uint16_t>() & 1) != 0) refuse("is encrypted");
    method = cursor.number<uint16_t>();
    cursor.take(4);
    sum = cursor.number<uint32_t>();
    packed_size = cursor.number<uint32_t>();
    size = cursor.number<uint32_t>();
    const auto name_size = cursor.number<uint16_t>();
    const auto extra_size = cursor.number<uint16_t>();
    const auto comment_size = cursor.number<uint16_t>();
    cursor.take(8);
    place = cursor.number<uint32_t>();
    name = cursor.take(name_size);
    for (Cursor extra(cursor.take(extra_size)); extra.rest().size() >= 4;) {
      const auto kind = extra.number<uint16_t>();
      Cursor fields(extra.take(extra.number<uint16_t>()));
      for (uint64_t* field : {&size, &packed_size, &place}) {
        if (kind == kWideFields && *field == kIsWide) *field = fields.number<uint64_t>();
      }
    }
    cursor.take(comment_size);
  }

  uint16_t method;
  uint32_t sum;
  uint64_t packed_size;
  uint64_t size;
  uint64_t place;
  std::string_view name;
};

// The number of entries, and the place of the first.
std::pair<uint64_t, uint64_t> find_directory(std::string_view archive) {
  constexpr size_t kLocatorBytes = 20;
  const size_t end = archive.rfind(kEnd);
  if (end == std::string_view::npos) refuse("is cut short");
  if (end >= kLocatorBytes && archive.substr(end - kLocatorBytes).starts_with(kWideEndLocator)) {
    Cursor wide = behind(kWideEnd, archive, Cursor(archive, end - 12).number<uint64_t>());
    wide.take(28);
    const auto count = wide.number<uint64_t>();
    wide.take(8);
    return {count, wide.number<uint64_t>()};
  }
  return {Cursor(archive, end + 10).number<uint16_t>(),
          Cursor(archive, end + 16).number<uint32_t>()};
}

template <typename... Numbers>
void append(std::string& bytes, Numbers... numbers) {
  (append_number<Numbers>(bytes, numbers), ...);
}

}  // namespace

void for_each_member(std::string_view archive,
                     const std::function<void(std::string_view, std::string_view)>& visit) {
  const auto [count, first] = find_directory(archive);
  Cursor directory(archive, first);
  size_t unread = archive.size();
  for (uint64_t i = 0; i < count; ++i) {
    const Entry entry(directory);
    // Or else members that overlap could inflate the same bytes again and again.
    if (entry.packed_size > unread) refuse("is corrupt");
    unread -= entry.packed_size;
    Cursor member = behind(kMember, archive, entry.place);
    member.take(22);
    const size_t name_size = member.number<uint16_t>();
    member.take(name_size + member.number<uint16_t>());
    const std::string_view packed = member.take(entry.packed_size);
    if (entry.method != kStored && entry.method != Z_DEFLATED)
      fail(OW_UNSUPPORTED, "the archive is compressed by method {}, not by deflate", entry.method);
    const std::string plain = entry.method == kStored ? "" : inflated(packed, entry.size);
    const std::string_view contents = entry.method == kStored ? packed : plain;
    if (checksum(0, contents) != entry.sum) refuse("is corrupt: a checksum differs");
    visit(entry.name, contents);
  }
}

void ZipWriter::add(std::string_view name, const std::vector<std::string_view>& pieces) {
  constexpr uint16_t kVersion = 45;
  constexpr uint16_t kHasUtf8Name = 1 << 11;
  constexpr uint32_t kEarliestTime = 0x21 << 16;
  if (name.size() > UINT16_MAX)
    fail(OW_UNSUPPORTED, "a name of {} bytes does not fit in an archive", name.size());
  uint32_t sum = 0;
  uint64_t size = 0;
  for (const std::string_view piece : pieces) {
    sum = checksum(sum, piece);
    size += piece.size();
  }
  std::string common;
  append(common, kVersion, kHasUtf8Name, kStored, kEarliestTime, sum, kIsWide, kIsWide,
         static_cast<uint16_t>(name.size()));
  append(directory_ += kEntry, kVersion);
  append(directory_ += common, uint16_t{28}, uint16_t{0}, uint64_t{0}, kIsWide);
  append(directory_ += name, kWideFields, uint16_t{24}, size, size, uint64_t{file_.size()});
  std::string header(kMember);
  append(header += common, uint16_t{20});
  append(header += name, kWideFields, uint16_t{16}, size, size);
  file_.write(header);
  for (const std::string_view piece : pieces) file_.write(piece);
  ++count_;
}

void ZipWriter::finish() {
  const uint64_t first = file_.size();
  const uint64_t size = directory_.size();
  append(directory_ += kWideEnd, uint64_t{44}, uint16_t{45}, uint16_t{45}, uint64_t{0}, count_,
         count_, size, first);
  append(directory_ += kWideEndLocator, uint32_t{0}, first + size, uint32_t{1});
  append(directory_ += kEnd, uint32_t{0}, uint32_t{UINT32_MAX}, kIsWide, kIsWide, uint16_t{0});
  file_.write(directory_);
}

}  // namespace opwright::formats
