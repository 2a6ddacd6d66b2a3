// As much of Vulkan as sharing an image takes.
#pragma once

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include "engine/rig.hpp"

#define VK(name) reinterpret_cast<PFN_##name>(find(#name))

namespace heddle::test {

class VulkanDevice {
 public:
  struct Memory {
    VkDeviceMemory raw;
    uint64_t size;
  };

  VulkanDevice() {
    REQUIRE_MESSAGE(loader_ != nullptr, "install Vulkan's loader, libvulkan.so.1");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    check(VK(vkCreateInstance)(&info, nullptr, &instance_));
    choose_card();
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const std::array extensions = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                   VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const VkPhysicalDeviceTimelineSemaphoreFeatures timeline{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const VkDeviceCreateInfo made{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  &timeline,
                                  0,
                                  1,
                                  &queues,
                                  0,
                                  nullptr,
                                  2,
                                  extensions.data()};
    check(VK(vkCreateDevice)(card_, &made, nullptr, &device));
    VK(vkGetDeviceQueue)(device, 0, 0, &queue);
  }

  static void check(VkResult result) { REQUIRE(result == VK_SUCCESS); }
  PFN_vkVoidFunction find(const char* name) const {
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader_, "vkGetInstanceProcAddr"))(
        instance_, name);
  }

  Memory allocate(const VkMemoryRequirements& needs, bool shared) const {
    VkPhysicalDeviceMemoryProperties kinds{};
    VK(vkGetPhysicalDeviceMemoryProperties)(card_, &kinds);
    const VkMemoryPropertyFlags wanted =
        shared ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
               : VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    uint32_t kind = 0;
    while (kind < kinds.memoryTypeCount &&
           ((needs.memoryTypeBits >> kind & 1) == 0 ||
            (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted))
      ++kind;
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                              nullptr,
                                              VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    shared ? &exported : nullptr, needs.size, kind};
    Memory memory{nullptr, needs.size};
    check(VK(vkAllocateMemory)(device, &info, nullptr, &memory.raw));
    return memory;
  }

  std::pair<VkBuffer, Memory> make_buffer(uint64_t bytes, bool shared) const {
    const VkExternalMemoryBufferCreateInfo external{
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkBufferCreateInfo info{
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, shared ? &external : nullptr, 0, bytes,
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer = nullptr;
    VkMemoryRequirements needs{};
    check(VK(vkCreateBuffer)(device, &info, nullptr, &buffer));
    VK(vkGetBufferMemoryRequirements)(device, buffer, &needs);
    const Memory memory = allocate(needs, shared);
    check(VK(vkBindBufferMemory)(device, buffer, memory.raw, 0));
    return {buffer, memory};
  }

  std::pair<VkImage, Memory> make_shared_image(uint32_t width, uint32_t height) const {
    const VkExternalMemoryImageCreateInfo external{
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 &external,
                                 0,
                                 VK_IMAGE_TYPE_2D,
                                 VK_FORMAT_R32_SFLOAT,
                                 {width, height, 1},
                                 1,
                                 1,
                                 VK_SAMPLE_COUNT_1_BIT,
                                 VK_IMAGE_TILING_OPTIMAL,
                                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image = nullptr;
    VkMemoryRequirements needs{};
    check(VK(vkCreateImage)(device, &info, nullptr, &image));
    VK(vkGetImageMemoryRequirements)(device, image, &needs);
    const Memory memory = allocate(needs, true);
    check(VK(vkBindImageMemory)(device, image, memory.raw, 0));
    return {image, memory};
  }

  VkSemaphore make_shared_timeline() const {
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                               nullptr,
                                               VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, &exported,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore semaphore = nullptr;
    check(VK(vkCreateSemaphore)(device, &info, nullptr, &semaphore));
    return semaphore;
  }

  int fd_of(const Memory& memory) const {
    const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory.raw,
                                    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int fd = -1;
    check(VK(vkGetMemoryFdKHR)(device, &info, &fd));
    return fd;
  }
  int fd_of(VkSemaphore semaphore) const {
    const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                       semaphore, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    int fd = -1;
    check(VK(vkGetSemaphoreFdKHR)(device, &info, &fd));
    return fd;
  }

  // Runs what `record` records once `timeline` is at `after`, and then raises it by one.
  void submit(VkSemaphore timeline, uint64_t after,
              const std::function<void(VkCommandBuffer)>& record) {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    if (pool_ == nullptr) check(VK(vkCreateCommandPool)(device, &pool, nullptr, &pool_));
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = nullptr;
    check(VK(vkAllocateCommandBuffers)(device, &one, &commands));
    check(VK(vkBeginCommandBuffer)(commands, &begin));
    record(commands);
    check(VK(vkEndCommandBuffer)(commands));
    const uint64_t next = after + 1;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &after, 1, &next};
    const VkSubmitInfo info{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline, &stage, 1, &commands, 1, &timeline};
    check(VK(vkQueueSubmit)(queue, 1, &info, nullptr));
  }

  VkDevice device = nullptr;
  VkQueue queue = nullptr;
  std::string cuda_name;

 private:
  void choose_card() {
    std::array<VkPhysicalDevice, 16> cards{};
    uint32_t count = cards.size();
    VK(vkEnumeratePhysicalDevices)(instance_, &count, cards.data());
    for (uint32_t i = 0; i < count && cuda_name.empty(); ++i) {
      VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
      VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
      VK(vkGetPhysicalDeviceProperties2)(card_ = cards[i], &properties);
      int32_t ordinal = 0;
      if (heddle_find_device(ids.deviceUUID, VK_UUID_SIZE, &ordinal) == HEDDLE_OK)
        cuda_name = "cuda:" + std::to_string(ordinal);
    }
    REQUIRE_FALSE(cuda_name.empty());
  }

  void* loader_ = dlopen("libvulkan.so.1", RTLD_NOW);
  VkInstance instance_ = nullptr;
  VkPhysicalDevice card_ = nullptr;
  VkCommandPool pool_ = nullptr;
};

}  // namespace heddle::test
