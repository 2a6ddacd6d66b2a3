// What every way of running maps shares: the arguments, and the work that is the same for all
// elements. Variable n is `vn`, its field in the arguments `a.fieldn`, and its pack `pn`.
#pragma once

#include "jit/writers.hpp"

namespace heddle::jit {

class MapWriter {
 public:
  using Functions = std::span<const plan::MapFunction>;

  MapWriter(const plan::MapCode& code, Functions functions, Style style)
      : code_(code), style_(style), functions_(functions), declared_(code.variables.size()) {}
  virtual ~MapWriter() = default;

  void write(Text& out);

 protected:
  using MapCode = plan::MapCode;
  using Role = MapCode::Role;
  using Drive = MapCode::Drive;

  // Gives the types that the kernel needs, and its body after the uniform part.
  virtual void write_elements(Text& types, Text& body) = 0;
  // For a variable that differs from one element to the next.
  virtual void declare_element(uint32_t n) = 0;

  void write_call(const MapCode::Call& call, Text& out);
  Text rows() const;
  Text field(uint32_t n) const;
  Text target(size_t result) const;

  const MapCode& code_;
  Style style_;

 private:
  void write_fields(Text& out) const;
  void write_uniform_part();
  void declare(uint32_t n);

  Functions functions_;
  std::vector<bool> declared_;
  Text once_;
};

std::unique_ptr<MapWriter> make_chunk_writer(const plan::MapCode&, MapWriter::Functions, Style);
// Null if the code needs coordinates.
std::unique_ptr<MapWriter> make_flat_writer(const plan::MapCode&, MapWriter::Functions, Style);
std::unique_ptr<MapWriter> make_tile_writer(const plan::MapCode&, MapWriter::Functions, Style);

}  // namespace heddle::jit
