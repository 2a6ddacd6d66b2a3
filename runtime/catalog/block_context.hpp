// The host's side of heddle_context: one block, as its plugin sees it.
#pragma once

#include "catalog/plugin.hpp"

namespace heddle {

// A block type, with the file that it stands for if it claims files.
struct ResolvedType {
  const BlockType* type = nullptr;
  std::string file;
};

// Where a block is written. It must outlive the contexts made from it.
struct BlockSite {
  std::string path;
  Json json;
  std::shared_ptr<const std::string> file;    // For messages.
  std::shared_ptr<const std::string> folder;  // Absolute.

  Place place() const { return {*file, json.position(), path}; }
  // At the port's value, if it is written.
  Place place(const char* kind, std::string_view port) const;
  Place place_of(const heddle_message& message) const;
};

class BlockContext {
 public:
  BlockContext(const ResolvedType& type, const Description& description, const BlockSite& site,
               FileStore& files, Diagnostics& diagnostics);
  BlockContext(const BlockContext&) = delete;
  BlockContext& operator=(const BlockContext&) = delete;

  heddle_context* raw() { return &handle_.raw; }
  bool failed() const { return diagnostics_.error_count() > errors_before_; }

  // Runs what a plugin has called, so that no exception goes back into it.
  template <class Work>
  heddle_status guard(Work&& work) noexcept {
    try {
      work();
      return HEDDLE_OK;
    } catch (const PlacedError& error) {
      report(error);
    } catch (const std::exception& error) {
      // After the first, errors only follow from it.
      if (!failed()) diagnostics_.error(site_.place(), error.what());
    }
    return HEDDLE_FAILED;
  }

  // Runs a plugin's callback. HEDDLE_NOT_FOUND is left for the caller to judge.
  template <class Argument>
  heddle_status call(heddle_status (*callback)(Argument*), Argument* argument) {
    heddle_status status = HEDDLE_FAILED;
    guard([&] {
      status = callback(argument);
      if (status != HEDDLE_OK && status != HEDDLE_NOT_FOUND) {
        throw Error("its plugin failed with code " + std::to_string(status) +
                    " and gave no reason");
      }
    });
    return failed() ? HEDDLE_FAILED : status;
  }

 private:
  struct Handle {
    heddle_context raw;
    BlockContext* owner;
  };
  static BlockContext& of(heddle_context* raw) { return *reinterpret_cast<Handle*>(raw)->owner; }

  void report(const PlacedError& error);
  const Json& setting(std::string_view name) const;
  template <class Use>
  heddle_status read(const char* path, Use use);

  Handle handle_{};
  const Description& description_;
  const BlockSite& site_;
  FileStore& files_;
  Diagnostics& diagnostics_;
  size_t errors_before_;
  std::string folder_of_file_;
  std::vector<std::shared_ptr<const StoredFile>> held_;
};

}  // namespace heddle
