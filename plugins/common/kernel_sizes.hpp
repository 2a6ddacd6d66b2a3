// The dimensions and shapes of one block, worked out from its inputs as they are asked for.
#pragma once

#include <heddle/sdk/planner.hpp>
#include <map>
#include <set>

#include "kernel_spec.hpp"

namespace heddle::kernels {

class KernelSizes final : private SizeScope {
 public:
  // Throws if the inputs do not have the shapes, or meet the requirements, that are stated.
  KernelSizes(const Planner& planner, const KernelSpec& spec) : planner_(planner), spec_(spec) {
    for (const Parameter& each : spec.parameters) {
      if (each.is_input()) bind_axes(each);
    }
    for (const Parameter& each : spec.parameters) {
      if (each.is_input() && each.shape.kind != ShapeRule::Kind::Unstated) check_input(each);
    }
    for (const Size& requirement : spec.requirements) {
      if (value_of(requirement) != 0) continue;
      throw BlockError("the kernel requires " + requirement.text + known_numbers());
    }
  }

  int64_t value_of(const Size& size) {
    try {
      return evaluate(size.expression, *this);
    } catch (const SizeError& error) {
      throw size.origin.error("the size " + in_quotes(size.text) + " fails: " + error.what() +
                              known_numbers());
    }
  }

  int64_t count_of(const Size& size) {
    const int64_t count = value_of(size);
    if (count >= 0) return count;
    throw size.origin.error("the size " + in_quotes(size.text) + " is negative" + known_numbers());
  }

  Shape shape_of(const Parameter& buffer) {
    if (const auto known = shapes_.find(buffer.name); known != shapes_.end()) return known->second;
    enter(buffer);
    const Shape shape = shape_by_rule(buffer);
    pending_.erase(buffer.name);
    return shapes_[buffer.name] = shape;
  }

  // Of an integer parameter. A linked one is read, so that changing it plans the block again.
  int64_t number_of(const Parameter& parameter) {
    const std::string& name = parameter.name;
    if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
    enter(parameter);
    const int64_t number = parameter.size         ? value_of(*parameter.size)
                           : planner_.input(name) ? read_input(name)
                                                  : guess(parameter);
    pending_.erase(name);
    return numbers_[name] = number;
  }

  // The buffer that guesses and the default launch go by, or null.
  const Parameter* first_buffer() const {
    return spec_.first_input() != nullptr ? spec_.first_input() : spec_.first_output();
  }

 private:
  int64_t number(const std::string& name) override {
    if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
    const Parameter* parameter = spec_.find(name);
    if (parameter == nullptr && name == "N") {  // VL.CudaGraph's name for the element count
      parameter = spec_.guessed(Guess::Count);
      if (parameter == nullptr && spec_.first_input() != nullptr) {
        return shape_of(*spec_.first_input()).elements();
      }
    }
    if (parameter == nullptr) {
      throw SizeError(in_quotes(name) + " is neither an axis of an input nor a parameter");
    }
    if (parameter->pointer || !parameter->type.is_integer() || parameter->type.is_vector()) {
      throw SizeError(in_quotes(name) + " is not an integer" +
                      (parameter->pointer ? ". For its elements, write size(" + name + ")" : ""));
    }
    return number_of(*parameter);
  }

  std::vector<int64_t> extents(const std::string& name) override {
    const Parameter* buffer = spec_.find(name);
    if (buffer == nullptr || !buffer->is_buffer()) {
      throw SizeError(in_quotes(name) + " is not a buffer");
    }
    const Shape shape = shape_of(*buffer);
    return {shape.begin(), shape.end()};
  }

  void enter(const Parameter& parameter) {
    constexpr size_t longest_chain = 32;
    if (pending_.insert(parameter.name).second && pending_.size() < longest_chain) return;
    throw BlockError("the size of " + in_quotes(parameter.name) +
                     R"( depends on itself. Link a number to it, or give "shapes" under "set")");
  }

  std::string known_numbers() const {
    std::vector<std::string> parts;
    parts.reserve(numbers_.size());
    for (const auto& [name, number] : numbers_)
      parts.push_back(name + " = " + std::to_string(number));
    return parts.empty() ? "" : " (here " + joined(parts) + ")";
  }

  [[noreturn]] void reject_shape(const Parameter& input, const std::string& expected) const {
    throw BlockError(input.name, "the kernel takes the shape " + expected + ", and this has " +
                                     shapes_.at(input.name).text() + known_numbers());
  }

  static std::string axes_text(const Sizes& axes) {
    std::vector<std::string> texts;
    texts.reserve(axes.size());
    for (const Size& axis : axes) texts.push_back(axis.text);
    return "[" + joined(texts) + "]";
  }

  void bind_axes(const Parameter& input) {
    const Shape shape = shapes_[input.name] = planner_.input(input.name).shape();
    const Sizes& axes = input.shape.axes;
    if (axes.empty()) return;
    if (axes.size() != shape.rank()) reject_shape(input, axes_text(axes));
    for (size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].is_name()) numbers_.emplace(axes[i].expression.name, shape[i]);
    }
  }

  void check_input(const Parameter& input) {
    const Shape expected = shape_by_rule(input);
    const Shape& shape = shapes_.at(input.name);
    if (shape == expected || (expected.rank() == 0 && shape.elements() == 1)) return;
    reject_shape(input, input.shape.axes.empty() ? expected.text() : axes_text(input.shape.axes));
  }

  Shape shape_by_rule(const Parameter& buffer) {
    const ShapeRule& rule = buffer.shape;
    Shape shape;
    for (const Size& axis : rule.axes) shape.push_back(count_of(axis));
    for (const std::string& name : rule.like) {
      const Shape other = shape_of(*spec_.find(name));
      const std::optional<Shape> both = broadcast(shape, other);
      if (!both) throw BlockError(name, other.text() + " does not broadcast with " + shape.text());
      shape = *both;
    }
    if (rule.kind == ShapeRule::Kind::Axes || !rule.like.empty()) return shape;
    if (const Parameter* input = spec_.first_input()) {
      // Appended rows are single elements, and at most one comes from each of the input's.
      const bool appended = !buffer.is_input() && spec_.counter_of(buffer) != nullptr;
      return appended ? Shape{shape_of(*input).elements()} : shape_of(*input);
    }
    return generator_shape(buffer);
  }

  // With no input, the sizes that are linked give the shape.
  Shape generator_shape(const Parameter& buffer) {
    Shape shape;
    for (const Guess axis : {Guess::Depth, Guess::Height, Guess::Width, Guess::Count}) {
      const Parameter* size = spec_.guessed(axis);
      if (size == nullptr || !planner_.input(size->name)) continue;
      if (axis != Guess::Count || shape.rank() == 0) shape.push_back(number_of(*size));
    }
    if (shape.rank() > 0) return shape;
    throw BlockError("nothing tells the shape of " + in_quotes(buffer.name) +
                     R"(. Add to the block: "set": {"shapes": {)" + in_quotes(buffer.name) +
                     ": [1024]}}");
  }

  int64_t read_input(const std::string& port) const {
    const auto numbers = planner_.read<int64_t>(planner_.input(port));
    if (numbers && numbers->size() == 1) return numbers->front();
    throw BlockError(port, "this is a size, so it must be one number that is known while planning");
  }

  int64_t guess(const Parameter& parameter) {
    if (first_buffer() == nullptr) throw BlockError(parameter.name, "link a number to this");
    const Shape shape = shape_of(*first_buffer());
    if (parameter.guess == Guess::Count) {
      return numbers_.contains("N") ? numbers_.at("N") : shape.elements();
    }
    const size_t axes = spec_.guessed(Guess::Depth) != nullptr ? 3 : 2;
    if (shape.rank() > axes) {
      throw BlockError(parameter.name, "link a number to this: it is not clear which axis of " +
                                           shape.text() + " it is");
    }
    return shape.from_end(static_cast<size_t>(parameter.guess) - static_cast<size_t>(Guess::Width));
  }

  const Planner& planner_;
  const KernelSpec& spec_;
  std::map<std::string, int64_t> numbers_;
  std::map<std::string, Shape> shapes_;
  std::set<std::string> pending_;
};

}  // namespace heddle::kernels
