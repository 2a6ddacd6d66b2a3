#include "engine/vulkan_device.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

constexpr uint32_t width = 100, height = 60, padded_width = 128, frames = 1000;
constexpr uint64_t image_bytes = uint64_t{width} * height * sizeof(float);

// Heddle adds each pixel's number to a tiled image, or to a pitched buffer, and writes the other.
// Vulkan copies that back, and into a log. Neither side ever waits on the host.
class Exchange : VulkanDevice {
 public:
  explicit Exchange(bool reads_image) : reads_image_(reads_image) {}

  void run() {
    Rig rig(Setup{.device = cuda_name.c_str()});
    rig.load_text(patch("'x': {'type': 'f32'}",
                        "'e': {'type': 'math.expr', 'in': {'x': 'x'}, 'set': {'code': 'x + "
                        "f32(here.index + 1)'}}",
                        "'y': 'e'")
                      .c_str());
    heddle_resource image = import(rig, image_.second, HEDDLE_RESOURCE_TEXTURE, 0);
    heddle_resource buffer = import(rig, buffer_.second, 0, padded_width * sizeof(float));
    heddle_semaphore semaphore = nullptr;
    host::check(heddle_engine_import_semaphore(rig.raw(), HEDDLE_SEMAPHORE_VULKAN_TIMELINE_FD,
                                               nullptr, fd_of(timeline_), &semaphore));
    host::check(heddle_engine_attach_input(rig.raw(), "x", reads_image_ ? image : buffer));
    host::check(heddle_engine_attach_output(rig.raw(), "y", reads_image_ ? buffer : image));
    rig.apply();

    submit(timeline_, 0, [&](VkCommandBuffer commands) { clear(commands); });
    for (uint64_t frame = 0; frame < frames; ++frame) {
      host::check(heddle_semaphore_wait(semaphore, 2 * frame + 1));
      while (!rig.launch()) continue;
      host::check(heddle_semaphore_signal(semaphore, 2 * frame + 2));
      submit(timeline_, 2 * frame + 2,
             [&](VkCommandBuffer commands) { hand_back(commands, frame); });
    }
    check(VK(vkQueueWaitIdle)(queue));
    CHECK(wrong_pixels() == 0);
    for (heddle_resource each : {image, buffer}) host::check(heddle_resource_release(each));
    host::check(heddle_semaphore_release(semaphore));
  }

 private:
  heddle_resource import(Rig& rig, const Memory& memory, uint32_t flags, uint64_t row_pitch) const {
    const heddle_layout layout = Layout{types::f32, {height, width}}.to_abi();
    const heddle_resource_description description{sizeof description,
                                                  HEDDLE_RESOURCE_VULKAN_FD,
                                                  flags,
                                                  fd_of(memory),
                                                  nullptr,
                                                  memory.size,
                                                  0,
                                                  &layout,
                                                  row_pitch};
    heddle_resource resource = nullptr;
    host::check(heddle_engine_import_resource(rig.raw(), &description, &resource));
    return resource;
  }

  void barrier(VkCommandBuffer commands, VkImageLayout before) const {
    constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkImageMemoryBarrier image{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     nullptr,
                                     any,
                                     any,
                                     before,
                                     VK_IMAGE_LAYOUT_GENERAL,
                                     VK_QUEUE_FAMILY_IGNORED,
                                     VK_QUEUE_FAMILY_IGNORED,
                                     image_.first,
                                     whole_};
    VK(vkCmdPipelineBarrier)
    (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
     nullptr, 0, nullptr, 1, &image);
  }

  void clear(VkCommandBuffer commands) const {
    const VkClearColorValue black{};
    barrier(commands, VK_IMAGE_LAYOUT_UNDEFINED);
    VK(vkCmdClearColorImage)(commands, image_.first, VK_IMAGE_LAYOUT_GENERAL, &black, 1, &whole_);
    VK(vkCmdFillBuffer)(commands, buffer_.first, 0, VK_WHOLE_SIZE, 0);
  }

  void hand_back(VkCommandBuffer commands, uint64_t frame) const {
    const VkBufferImageCopy pitched{0,  padded_width,      0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    {}, {width, height, 1}};
    const VkBufferImageCopy logged{frame * image_bytes,      0,  0,
                                   pitched.imageSubresource, {}, pitched.imageExtent};
    if (reads_image_) {
      VK(vkCmdCopyBufferToImage)
      (commands, buffer_.first, image_.first, VK_IMAGE_LAYOUT_GENERAL, 1, &pitched);
    } else {
      VK(vkCmdCopyImageToBuffer)
      (commands, image_.first, VK_IMAGE_LAYOUT_GENERAL, buffer_.first, 1, &pitched);
    }
    barrier(commands, VK_IMAGE_LAYOUT_GENERAL);
    VK(vkCmdCopyImageToBuffer)
    (commands, image_.first, VK_IMAGE_LAYOUT_GENERAL, log_.first, 1, &logged);
  }

  int wrong_pixels() const {
    void* mapped = nullptr;
    check(VK(vkMapMemory)(device, log_.second.raw, 0, VK_WHOLE_SIZE, 0, &mapped));
    const auto* pixels = static_cast<const float*>(mapped);
    int wrong = 0;
    for (uint32_t frame = 1; frame <= frames; ++frame) {
      for (uint32_t pixel = 1; pixel <= width * height; ++pixel)
        wrong += *pixels++ != static_cast<float>(frame * pixel) ? 1 : 0;
    }
    return wrong;
  }

  bool reads_image_;
  VkImageSubresourceRange whole_{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  std::pair<VkImage, Memory> image_ = make_shared_image(width, height);
  std::pair<VkBuffer, Memory> buffer_ =
      make_buffer(uint64_t{padded_width} * height * sizeof(float), true);
  std::pair<VkBuffer, Memory> log_ = make_buffer(frames * image_bytes, false);
  VkSemaphore timeline_ = make_shared_timeline();
};

}  // namespace

TEST_CASE("Vulkan and Heddle pass an image back and forth, ordered by a semaphore alone") {
  for (const bool reads_image : {true, false}) Exchange(reads_image).run();
}
