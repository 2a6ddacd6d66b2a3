#include "previews.hpp"

#include <algorithm>

#include "access.hpp"
#include "session.hpp"

namespace heddle::studio {
namespace {

constexpr size_t most_sources = 32;
constexpr int64_t least_size = 8;
constexpr int64_t most_size = 1024;
constexpr std::chrono::milliseconds read_interval{30};
constexpr std::chrono::seconds longest_silence{2};

// A line of JSON, padded so that the elements after it are aligned.
std::shared_ptr<const Message> preview_message(
    const Source& source, const std::string& topic,
    std::vector<std::pair<std::string, std::string>> fields, std::string_view elements = {}) {
  std::vector<std::string> scope;
  std::ranges::transform(source.scope, std::back_inserter(scope), Json::quote);
  fields.insert(fields.end(), {{"scope", list_text(scope)},
                               {"link", Json::quote(source.link)},
                               {"size", std::to_string(source.size)}});
  std::string bytes = object_text(fields);
  bytes.append(7 - bytes.size() % 8, ' ').append("\n").append(elements);
  return std::make_shared<Message>(Message{topic, std::move(bytes), true});
}

}  // namespace

// Random, so that no patch has such a name of its own.
Previews::Previews(host::Engine& engine, Server& server)
    : engine_(engine), server_(server), prefix_("preview-" + random_hex(8) + "-") {}

void Previews::watch(ClientId client, const Json& sources) {
  Watcher watcher;
  for (const Json& each : sources.items()) {
    const Source source{each["scope"].texts(), each["link"].text(), each["size"].integer()};
    if (source.size < least_size || source.size > most_size)
      throw cli::Failure("a preview's size is from 8 to 1024");
    watcher.sent.try_emplace(source);
  }
  if (watcher.sent.size() > most_sources) throw cli::Failure("a page has at most 32 previews");
  for (const auto& [source, sent] : watcher.sent) {
    if (!previews_.contains(source))
      previews_[source].output = prefix_ + std::to_string(++outputs_named_);
  }
  watchers_[client] = std::move(watcher);
  drop_unwatched();
}

void Previews::forget(ClientId client) {
  watchers_.erase(client);
  drop_unwatched();
}

void Previews::note_ready(ClientId client) {
  if (const auto watcher = watchers_.find(client); watcher != watchers_.end())
    watcher->second.ready = true;
}

bool Previews::review_watchers() {
  bool changed = false;
  for (auto& [client, watcher] : watchers_) {
    const bool silent = !watcher.ready && Clock::now() - watcher.last_sent > longest_silence;
    changed |= std::exchange(watcher.suspended, silent) != silent;
  }
  return changed;
}

bool Previews::is_awake(ClientId client) const {
  const auto watcher = watchers_.find(client);
  return watcher != watchers_.end() && !watcher->second.suspended;
}

bool Previews::has_awake_watcher(const Source& source) const {
  return std::ranges::any_of(watchers_, [&](const auto& each) {
    return !each.second.suspended && each.second.sent.contains(source);
  });
}

bool Previews::is_wanted(const Tap& tap) const {
  return std::ranges::any_of(previews_, [&](const auto& each) {
    const auto is_its = [&](const auto& output) { return output.first == each.second.output; };
    return std::ranges::any_of(tap.outputs, is_its) && has_awake_watcher(each.first);
  });
}

void Previews::drop_unwatched() {
  std::erase_if(previews_, [&](const auto& preview) {
    return std::ranges::none_of(
        watchers_, [&](const auto& each) { return each.second.sent.contains(preview.first); });
  });
}

std::vector<Tap> Previews::design_taps(const Json& patch, const Json& plan) {
  std::vector<Tap> taps;
  for (auto& [source, preview] : previews_) {
    if (!has_awake_watcher(source)) continue;
    try {
      taps.push_back(design_tap(source, preview.output, patch, plan));
      preview.refusal.clear();
    } catch (const cli::Failure& failure) {
      if (std::exchange(preview.refusal, failure.what()) == failure.what()) continue;
      preview.latest =
          preview_message(source, preview.output, {{"refusal", Json::quote(preview.refusal)}});
    }
  }
  return taps;
}

void Previews::refuse_all(const std::string& reason) {
  for (auto& [source, preview] : previews_) {
    preview.refusal = reason;
    preview.latest = preview_message(source, preview.output, {{"refusal", Json::quote(reason)}});
  }
}

void Previews::pump(int64_t frames_launched) {
  const bool wanted =
      std::ranges::any_of(watchers_, [](const auto& each) { return each.second.ready; });
  if (wanted && !reading_ && Clock::now() >= next_read_) start_reads(frames_launched);
  reading_ = !collect_reads();
  if (!reading_) send_news();
}

void Previews::start_reads(int64_t frames_launched) {
  for (auto& [source, preview] : previews_) {
    if (!preview.refusal.empty() || preview.read_after == frames_launched) continue;
    preview.read_after = frames_launched;
    next_read_ = Clock::now() + read_interval;
    try {
      preview.readback = engine_.read(preview.output.c_str());
    } catch (const HostError& error) {
      cli::rethrow_if_fatal(error);  // Otherwise no frame with this tap has run yet.
    }
  }
}

// Says whether all have arrived.
bool Previews::collect_reads() {
  for (auto& [source, preview] : previews_) {
    if (!preview.readback) continue;
    const std::optional<host::Data> data = preview.readback->poll();
    if (!data) return false;
    if (preview.refusal.empty()) {
      preview.latest = preview_message(source, preview.output,
                                       {{"type", Json::quote(data->layout.type.name())},
                                        {"shape", data->layout.shape.text()},
                                        {"frame", std::to_string(data->frame)}},
                                       {static_cast<const char*>(data->address), data->size});
    }
    preview.readback.reset();
  }
  return true;
}

void Previews::send_news() {
  for (auto& [client, watcher] : watchers_) {
    if (!watcher.ready) continue;
    for (auto& [source, sent] : watcher.sent) {
      const std::shared_ptr<const Message>& latest = previews_.at(source).latest;
      if (std::exchange(sent, latest) == latest) continue;
      server_.send(client, latest);
      watcher.ready = false;
      watcher.last_sent = Clock::now();
    }
  }
}

}  // namespace heddle::studio
