#include "server.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "access.hpp"
#include "command.hpp"

namespace heddle::studio {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

using Request = http::request<http::empty_body>;
// One handler type for every operation, so that Beast's templates are instantiated once.
using Done = std::function<void(error_code, size_t)>;

// A browser sends every cookie of every other server on localhost.
constexpr uint32_t most_header_bytes = 32 << 10;
constexpr size_t most_message_bytes = 1 << 20;
constexpr size_t most_waiting_bytes = 16 << 20;
constexpr size_t most_unsent_messages = 256;
constexpr size_t most_clients = 16;
constexpr long most_exchanges = 128;
constexpr auto exchange_time_limit = 60s;

constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

class Client;

std::string_view view_of(boost::beast::string_view text) { return {text.data(), text.size()}; }

}  // namespace

struct Server::Hub {
  void accept();
  // False if too much is waiting already.
  bool deliver(Arrival arrival);

  Assets assets;
  std::string token = random_hex(32);
  uint16_t port = 0;

  std::mutex mutex;
  std::condition_variable arrived;
  std::vector<Arrival> inbox;
  size_t inbox_bytes = 0;

  // Only the server's thread uses these.
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
  asio::steady_timer accept_pause{context};
  std::map<ClientId, std::shared_ptr<Client>> clients;
  ClientId last_client = 0;
  std::shared_ptr<int> exchange_count = std::make_shared<int>();  // Each exchange holds a copy.

  std::thread thread;
};

namespace {

class Client : public std::enable_shared_from_this<Client> {
 public:
  Client(Server::Hub& hub, tcp::socket socket)
      : hub_(hub), id_(++hub.last_client), stream_(std::move(socket)) {}

  void open(const Request& request) {
    hub_.clients[id_] = shared_from_this();
    stream_.read_message_max(most_message_bytes);
    stream_.auto_fragment(false);
    stream_.set_option(websocket::stream_base::timeout{30s, 120s, true});
    stream_.async_accept(request, [this, self = shared_from_this()](error_code error) {
      if (error) return drop();
      hub_.deliver({Arrival::Kind::Joined, id_});
      read();
    });
  }

  void send(std::shared_ptr<const Message> message) {
    std::erase_if(unsent_, [&](const auto& older) { return older->topic == message->topic; });
    unsent_.push_back(std::move(message));
    if (unsent_.size() > most_unsent_messages) return drop();
    if (!sending_) write();
  }

 private:
  void read() {
    stream_.async_read(incoming_, Done([this, self = shared_from_this()](error_code error, size_t) {
                         if (error || !pass_on()) return drop();
                         read();
                       }));
  }

  bool pass_on() {
    std::string text(static_cast<const char*>(incoming_.data().data()), incoming_.size());
    incoming_.clear();
    return hub_.clients.contains(id_) && hub_.deliver({Arrival::Kind::Spoke, id_, std::move(text)});
  }

  void write() {
    sending_ = std::move(unsent_.front());
    unsent_.pop_front();
    stream_.binary(sending_->binary);
    const Done done = [this, self = shared_from_this()](error_code error, size_t) {
      sending_ = nullptr;
      if (error) return drop();
      if (!unsent_.empty()) write();
    };
    stream_.async_write(asio::buffer(sending_->bytes), Done(done));
  }

  void drop() {
    error_code ignored;
    stream_.next_layer().close(ignored);
    unsent_.clear();
    if (hub_.clients.erase(id_) > 0) hub_.deliver({Arrival::Kind::Left, id_});
  }

  Server::Hub& hub_;
  ClientId id_;
  websocket::stream<tcp::socket, false> stream_;
  boost::beast::flat_buffer incoming_;
  std::deque<std::shared_ptr<const Message>> unsent_;
  std::shared_ptr<const Message> sending_;
};

// One request, and its response or its upgrade.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Server::Hub& hub, tcp::socket socket)
      : hub_(hub), counted_(hub.exchange_count), socket_(std::move(socket)), limit_(hub.context) {}

  void start() {
    limit_.expires_after(exchange_time_limit);
    limit_.async_wait([weak = weak_from_this()](error_code error) {
      if (const auto self = weak.lock(); self && !error) self->socket_.close(error);
    });
    parser_.header_limit(most_header_bytes);
    const Done done = [this, self = shared_from_this()](error_code error, size_t) {
      if (error == http::error::header_limit)
        return refuse(http::status::request_header_fields_too_large, "The request is too large.");
      if (error) return refuse(http::status::bad_request, "This is not a request for a page.");
      answer(parser_.get());
    };
    http::async_read(socket_, buffer_, parser_, Done(done));
  }

 private:
  void answer(const Request& request) {
    if (!is_own_site(view_of(request[http::field::host]), view_of(request[http::field::origin])))
      return refuse(http::status::forbidden, "The studio answers only its own page, on loopback.");
    const auto name = name_behind_token(view_of(request.target()), hub_.token);
    if (!name) return refuse(http::status::forbidden, "Open the address that the studio printed.");
    if (request.method() != http::verb::get)
      return refuse(http::status::method_not_allowed, "The studio takes only GET.");
    if (*name == "socket" && websocket::is_upgrade(request)) {
      if (hub_.clients.size() >= most_clients)
        return refuse(http::status::service_unavailable, "Too many pages are open.");
      return std::make_shared<Client>(hub_, std::move(socket_))->open(request);
    }
    const auto asset = hub_.assets.find(*name);
    if (asset == hub_.assets.end())
      return refuse(http::status::not_found, "There is no such page.");
    respond(http::status::ok, asset->second);
  }

  void refuse(http::status status, const std::string& reason) {
    respond(status, {"text/plain; charset=utf-8", reason + "\n"});
  }

  void respond(http::status status, const Asset& asset) {
    response_.result(status);
    response_.set(http::field::content_type, asset.content_type);
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", content_policy);
    response_.set("Referrer-Policy", "no-referrer");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(false);
    response_.body() = asset.bytes;
    response_.prepare_payload();
    http::async_write(socket_, response_,
                      Done([self = shared_from_this()](error_code error, size_t) {
                        self->socket_.shutdown(tcp::socket::shutdown_send, error);
                      }));
  }

  Server::Hub& hub_;
  std::shared_ptr<int> counted_;
  tcp::socket socket_;
  asio::steady_timer limit_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

void Server::Hub::accept() {
  acceptor.async_accept([this](error_code error, tcp::socket socket) {
    if (error) {  // Out of descriptors, most likely, so that trying again at once would spin.
      accept_pause.expires_after(100ms);
      accept_pause.async_wait([this](error_code) { accept(); });
      return;
    }
    socket.set_option(tcp::no_delay(true), error);
    if (exchange_count.use_count() <= most_exchanges)
      std::make_shared<Exchange>(*this, std::move(socket))->start();
    accept();
  });
}

bool Server::Hub::deliver(Arrival arrival) {
  const std::lock_guard lock(mutex);
  if (arrival.kind == Arrival::Kind::Spoke && inbox_bytes > most_waiting_bytes) return false;
  inbox_bytes += sizeof arrival + arrival.text.size();
  inbox.push_back(std::move(arrival));
  arrived.notify_one();
  return true;
}

Server::Server(uint16_t port, Assets assets) : hub_(std::make_unique<Hub>()) {
  hub_->assets = std::move(assets);
  try {
    hub_->acceptor = tcp::acceptor(hub_->context, {asio::ip::address_v4::loopback(), port});
  } catch (const boost::system::system_error& error) {
    throw cli::Failure("cannot listen on port " + std::to_string(port) + ": " +
                       error.code().message() + ". Without --port, any free one is used");
  }
  hub_->port = hub_->acceptor.local_endpoint().port();
  hub_->accept();
  hub_->thread = std::thread([this] { hub_->context.run(); });
}

Server::~Server() {
  hub_->context.stop();
  hub_->thread.join();
}

std::string Server::address() const {
  return "http://127.0.0.1:" + std::to_string(hub_->port) + "/" + hub_->token + "/";
}

std::vector<Arrival> Server::receive(std::chrono::milliseconds patience) {
  std::unique_lock lock(hub_->mutex);
  hub_->arrived.wait_for(lock, patience, [&] { return !hub_->inbox.empty(); });
  hub_->inbox_bytes = 0;
  return std::exchange(hub_->inbox, {});
}

void Server::send(ClientId client, std::shared_ptr<const Message> message) {
  asio::post(hub_->context, [hub = hub_.get(), client, message = std::move(message)] {
    const auto found = hub->clients.find(client);
    // A copy, since sending may drop the client.
    if (found != hub->clients.end()) std::shared_ptr(found->second)->send(message);
  });
}

}  // namespace heddle::studio
