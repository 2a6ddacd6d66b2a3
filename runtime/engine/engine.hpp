// The one active object. It owns the parts, and does what takes several of them. The host API's
// headers say what each call does. The caller holds `mutex()`; a call that is given the lock lets
// go of it meanwhile.
#pragma once

#include "engine/committer.hpp"
#include "engine/reload/reloader.hpp"

namespace heddle {

struct EngineOptions {
  std::string device = "cuda";
  std::vector<fs::path> plugin_paths;
  fs::path shipped_plugins;
  fs::path cache_folder;
  Log log;
  plan::Options planning;
  bool step_by_step = false;
  bool guard_bands = false;
  uint32_t frames_in_flight = 256;
  double frames_per_second = 60;
  double compile_seconds = 120;
};

class Engine {
 public:
  struct State {
    uint32_t events;
    int64_t next_frame;
    bool has_plan, building, device_lost;
    double next_seconds;
  };

  explicit Engine(EngineOptions options);
  Engine(const Engine&) = delete;

  std::mutex& mutex() { return mutex_; }
  Editor& editor() { return editor_; }
  const Recipe& recipe() const { return recipe_; }
  Data& data() { return data_; }
  Committer& committer() { return committer_; }
  Reloader& reloader() { return reloader_; }
  // These two throw if there is no device, or it is lost.
  device::Device& device();
  Outputs& outputs();
  // The one that the next launch runs. Throws if there is none.
  const std::shared_ptr<const plan::Plan>& plan();
  const Instance* running() { return runner_.instance(); }
  void note_failure(const Error& error);

  void load_text(std::string_view text, const std::string& file, Lock& lock);
  void load_file(const std::string& file, Lock& lock);
  void save_file(const std::string& file, Lock& lock);
  // Gives the knobs that it set.
  Json load_preset(std::string_view text, const std::string& file);
  void set_value(std::string_view key, const Json& json);
  void upload(std::string_view key, const Layout& layout, const void* data,
              const std::vector<std::string>& notes = {});
  commit::Ticket commit();

  // False if too many frames are in flight: a host may ask many times a frame, which exceptions
  // would make slow.
  bool launch(const std::optional<FrameTime>& time);
  void wait(Lock& lock);
  void reset(std::string_view block);
  void seek(int64_t frame);
  // Only a poll takes the events.
  State peek();
  State poll();

  std::shared_ptr<TakenCheckpoint> take_checkpoint();
  void load_state(const std::string& file, Lock& lock);
  // At once, with no commit and no knobs.
  void take_over(const Checkpoint& checkpoint, Lock& lock);

  Diagnostics diagnostics();
  Json report_profile(Lock& lock);
  void check_code(Lock& lock);

 private:
  // Lets the frames in flight end before what they use goes.
  struct Drain {
    Engine& engine;
    ~Drain();
  };

  void take_news();

  std::mutex mutex_;
  const EngineOptions options_;
  const std::shared_ptr<jit::DiskCache> cache_;
  const std::shared_ptr<device::Device> device_;
  Notices notices_;
  Editor editor_;
  PatchFile file_;
  Recipe recipe_;
  Janitor janitor_;
  Data data_;
  Runner runner_;
  Drain drain_{*this};
  Committer committer_;
  Reloader reloader_;
};

}  // namespace heddle
