// All that goes into a patch, comes out of it, or stays in it between frames.
#pragma once

#include "engine/data/inputs.hpp"
#include "engine/data/sharing.hpp"
#include "engine/data/states.hpp"
#include "engine/data/targets.hpp"

namespace heddle {

class Data {
 public:
  Data(const std::shared_ptr<device::Device>& device, Janitor& janitor)
      : inputs(device, janitor),
        outputs(device, janitor),
        targets(janitor),
        device_(device),
        janitor_(janitor) {}

  // The ways to feed an input, each of which ends the others. They wait for the next commit.
  // An upload says whether it has changed the input's notes.
  bool upload(std::string_view input, const InputSpec& spec, const Layout& layout, const void* data,
              const std::vector<std::string>& notes);
  void bind(std::string_view input, const InputSpec& spec, Layout layout, void* address,
            const std::function<void()>& release, const Instance* running);
  void attach(std::string_view input, const InputSpec& spec, device::ResourcePtr resource);

  Inputs inputs;
  Outputs outputs;
  Targets targets;
  States states;
  Sharing sharing;

 private:
  std::shared_ptr<device::Device> device_;
  Janitor& janitor_;
};

// A number or nested lists, as data for this input.
Array parse_upload(std::string_view input, const InputSpec& spec, const Json& json);

}  // namespace heddle
