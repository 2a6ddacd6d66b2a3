// HTTP and WebSocket on loopback, on a thread of its own. Only server.cpp sees Boost.Beast.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "assets.hpp"

namespace heddle::studio {

using ClientId = uint64_t;

struct Arrival {
  enum class Kind { Joined, Spoke, Left };

  Kind kind;
  ClientId client;
  std::string text;
};

struct Message {
  // A message replaces an unsent one on its topic, so a slow client holds one of each at most.
  std::string topic;
  std::string bytes;
  bool binary = false;
};

class Server {
 public:
  // Port 0 asks for any free one.
  Server(uint16_t port, Assets assets);
  ~Server();

  // With the token.
  std::string address() const;

  // All that has come in, after waiting at most that long for the first.
  std::vector<Arrival> receive(std::chrono::milliseconds patience);
  // It never waits.
  void send(ClientId client, std::shared_ptr<const Message> message);

  struct Hub;

 private:
  std::unique_ptr<Hub> hub_;
};

}  // namespace heddle::studio
