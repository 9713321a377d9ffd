#include "formats/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pages.h"
#include "ir/array.h"

namespace opwright::formats {
namespace {

struct Descriptor {
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  int number;
};

std::string read_pipe(int descriptor, const std::string& path) {
  std::string contents;
  char piece[1 << 16];
  for (ssize_t count = 0; (count = read(descriptor, piece, sizeof piece)) != 0;) {
    if (count < 0 && errno != EINTR) fail_with_errno("read " + path);
    contents.append(piece, std::max<ssize_t>(count, 0));
  }
  return contents;
}

}  // namespace

Bytes Bytes::of_file(const std::string& path) {
  const Descriptor file = {open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status = {};
  if (file.number < 0 || fstat(file.number, &status) != 0)
    fail(OW_INVALID_ARGUMENT, "cannot read {}: {}", path, std::strerror(errno));
  Bytes bytes;
  if (S_ISFIFO(status.st_mode)) {
    bytes = copy_of(read_pipe(file.number, path));
  } else if (!S_ISREG(status.st_mode)) {
    fail(OW_INVALID_ARGUMENT, "cannot read {}: it is {}", path,
         S_ISDIR(status.st_mode) ? "a folder" : "no file");
  } else if (const auto size = static_cast<size_t>(status.st_size); size > 0) {
    void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
    if (address == MAP_FAILED) fail_with_errno("map " + path);
    bytes.owner_ = {address, [size](void* mapped) { munmap(mapped, size); }};
    bytes.all_ = {static_cast<const char*>(address), size};
    bytes.is_mapped_ = true;
  }
  if (bytes.all_.empty()) fail(OW_INVALID_ARGUMENT, "{} is empty", path);
  if (bytes.all_.starts_with("version https://git-lfs"))
    fail(OW_INVALID_ARGUMENT, "{} is a Git LFS pointer, not the file itself; run git lfs pull",
         path);
  return bytes;
}

Bytes Bytes::copy_of(std::string_view bytes) {
  const ir::Array array = ir::Array::make({OW_DTYPE_UINT8, {std::ssize(bytes)}});
  bytes.copy(static_cast<char*>(array.data.get()), bytes.size());
  Bytes copy;
  copy.owner_ = array.data;
  copy.all_ = {static_cast<const char*>(array.data.get()), bytes.size()};
  return copy;
}

std::shared_ptr<void> Bytes::share(std::string_view part) const {
  return {const_cast<char*>(part.data()),
          [whole = *this, part](void* /*data*/) { whole.drop_pages(part); }};
}

void Bytes::drop_pages(std::string_view part) const {
  const auto start = reinterpret_cast<uintptr_t>(part.data());
  const uintptr_t first = round_up(start, page_bytes());
  const uintptr_t end = (start + part.size()) / page_bytes() * page_bytes();
  if (is_mapped_ && first < end)
    madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
}

}  // namespace opwright::formats
