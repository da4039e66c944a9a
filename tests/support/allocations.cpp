#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

#include "api/context.hpp"
#include "vulkan/device.hpp"

// The linker's marks around this program's code.
extern "C" const char
    __executable_start;       // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char etext;  // NOLINT(readability-identifier-naming)

namespace kiln::test {
namespace {

std::atomic<int64_t> allocations = 0;
std::atomic<size_t> allocated_bytes = 0;
std::atomic<int64_t> live_allocations = 0;
// The numbers of the allocations that fail.
std::atomic<int64_t> first_refused = 0;
std::atomic<int64_t> end_of_refused = 0;
// Software drivers and layers allocate as they please, so beside them only our own calls count.
std::atomic<bool> counts_other_libraries = true;
PFN_vkAllocateMemory drivers_allocate = nullptr;

void* Allocate(size_t size, size_t alignment, const void* caller) {
  if (counts_other_libraries || (caller >= &__executable_start && caller < &etext)) {
    const int64_t number = allocations++;
    if (number >= first_refused && number < end_of_refused) throw std::bad_alloc();
    allocated_bytes += size;
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(max_align_t)), size) != 0)
    throw std::bad_alloc();
  ++live_allocations;
  return memory;
}

void Free(void* memory) {
  if (memory != nullptr) --live_allocations;
  std::free(memory);
}

VkResult CountingAllocate(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  ++allocations;
  allocated_bytes += info->allocationSize;
  return drivers_allocate(device, info, callbacks, memory);
}

PFN_vkAllocateMemory* GpuAllocatorOf(const Context& context) {
  const vulkan::Device* gpu = context.get()->resources->gpu();
  return gpu != nullptr ? const_cast<PFN_vkAllocateMemory*>(&gpu->vk().vkAllocateMemory) : nullptr;
}

}  // namespace

AllocationCounter::AllocationCounter(const Context& context)
    : context_(context), before_(allocations), bytes_before_(allocated_bytes) {
  PFN_vkAllocateMemory* allocator = GpuAllocatorOf(context);
  counts_other_libraries = allocator == nullptr;
  if (allocator != nullptr) drivers_allocate = std::exchange(*allocator, CountingAllocate);
}

AllocationCounter::~AllocationCounter() {
  if (PFN_vkAllocateMemory* allocator = GpuAllocatorOf(context_)) *allocator = drivers_allocate;
}

int64_t AllocationCounter::count() const { return allocations - before_; }
size_t AllocationCounter::bytes() const { return allocated_bytes - bytes_before_; }

HeapFailure::HeapFailure(int64_t granted, int64_t count) : first_(allocations + granted) {
  counts_other_libraries = true;
  first_refused = first_;
  end_of_refused = first_ + count;
}

HeapFailure::~HeapFailure() { end_of_refused = 0; }

bool HeapFailure::has_struck() const { return allocations > first_; }

void HeapFailure::Relent() {
  if (has_struck()) end_of_refused = 0;
}

int64_t LiveAllocations() { return live_allocations; }

}  // namespace kiln::test

void* operator new(size_t size) {
  return kiln::test::Allocate(size, 1, __builtin_return_address(0));
}
void* operator new(size_t size, std::align_val_t alignment) {
  return kiln::test::Allocate(size, static_cast<size_t>(alignment), __builtin_return_address(0));
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++kiln::test::live_allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { kiln::test::Free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { kiln::test::Free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  kiln::test::Free(memory);
}
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  kiln::test::Free(memory);
}
