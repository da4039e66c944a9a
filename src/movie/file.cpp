#include "movie/file.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#ifdef _WIN32
#include <windows.h>

#include <filesystem>
#else
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#endif

#include "base/error.hpp"

namespace kiln::movie {
namespace {

constexpr intptr_t kClosed = -1;
constexpr size_t kMostBytesACall = size_t{1} << 30;

// Each system's calls, which return a negative number for a failure.
#ifdef _WIN32

HANDLE HandleOf(intptr_t file) { return reinterpret_cast<HANDLE>(file); }

OVERLAPPED At(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

int LastError() { return static_cast<int>(GetLastError()); }

intptr_t OpenFile(const char* path, File::Access access) {
  constexpr DWORD kDispositions[] = {OPEN_EXISTING, CREATE_NEW, CREATE_ALWAYS};
  const std::filesystem::path wide(reinterpret_cast<const char8_t*>(path));
  return reinterpret_cast<intptr_t>(
      CreateFileW(wide.c_str(), access == File::Access::kRead ? GENERIC_READ : GENERIC_WRITE,
                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                  kDispositions[static_cast<int>(access)], FILE_ATTRIBUTE_NORMAL, nullptr));
}

int64_t SizeOf(intptr_t file) {
  LARGE_INTEGER size{};
  return GetFileSizeEx(HandleOf(file), &size) ? size.QuadPart : -1;
}

int64_t ReadSome(intptr_t file, uint64_t offset, MutableBytes to) {
  OVERLAPPED place = At(offset);
  DWORD count = 0;
  const bool is_read =
      ReadFile(HandleOf(file), to.data(), static_cast<DWORD>(to.size()), &count, &place);
  return is_read || GetLastError() == ERROR_HANDLE_EOF ? int64_t{count} : -1;
}

int64_t WriteSome(intptr_t file, uint64_t offset, Bytes bytes) {
  OVERLAPPED place = At(offset);
  DWORD count = 0;
  return WriteFile(HandleOf(file), bytes.data(), static_cast<DWORD>(bytes.size()), &count, &place)
             ? int64_t{count}
             : -1;
}

int CloseFile(intptr_t file) { return CloseHandle(HandleOf(file)) ? 0 : -1; }

#else

static_assert(sizeof(off_t) == 8);

template <class Call>
int64_t DespiteSignals(Call call) {
  int64_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

int LastError() { return errno; }

intptr_t OpenFile(const char* path, File::Access access) {
  constexpr int kFlags[] = {O_RDONLY, O_WRONLY | O_CREAT | O_EXCL, O_WRONLY | O_CREAT | O_TRUNC};
  return static_cast<intptr_t>(DespiteSignals(
      [&] { return open(path, kFlags[static_cast<int>(access)] | O_CLOEXEC, 0666); }));
}

int64_t SizeOf(intptr_t file) { return lseek(static_cast<int>(file), 0, SEEK_END); }

int64_t ReadSome(intptr_t file, uint64_t offset, MutableBytes to) {
  return DespiteSignals([&] {
    return pread(static_cast<int>(file), to.data(), to.size(), static_cast<off_t>(offset));
  });
}

int64_t WriteSome(intptr_t file, uint64_t offset, Bytes bytes) {
  return DespiteSignals([&] {
    return pwrite(static_cast<int>(file), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  });
}

int CloseFile(intptr_t file) { return close(static_cast<int>(file)); }

#endif

int64_t Checked(int64_t result, const char* action) {
  if (result < 0)
    Fail(KILN_ERROR_IO, "cannot ", action,
         " the file: ", std::system_category().message(LastError()));
  return result;
}

}  // namespace

File::File(const char* path, Access access) : handle_(OpenFile(path, access)) {
  Checked(handle_, access == Access::kRead ? "open" : "create");
}

File::~File() {
  if (handle_ != kClosed) CloseFile(handle_);
}

uint64_t File::Size() const { return Checked(SizeOf(handle_), "seek in"); }

size_t File::Read(uint64_t offset, MutableBytes to) const {
  size_t done = 0;
  while (done < to.size()) {
    const MutableBytes part = to.subspan(done, std::min(to.size() - done, kMostBytesACall));
    const int64_t count = Checked(ReadSome(handle_, offset + done, part), "read");
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::Write(uint64_t offset, Bytes bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const Bytes part = bytes.subspan(done, std::min(bytes.size() - done, kMostBytesACall));
    done += Checked(WriteSome(handle_, offset + done, part), "write");
  }
}

void File::Close() { Checked(CloseFile(std::exchange(handle_, kClosed)), "write"); }

}  // namespace kiln::movie
