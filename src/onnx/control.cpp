// Branches and loops, and the sequences and optionals that exist only while a graph is built.
#include <algorithm>

#include "onnx/call.h"
#include "ops/builtins.h"

namespace opwright::onnx {
namespace {

Value sequence_of(Values items) {
  return {.items = std::make_shared<const Values>(std::move(items))};
}

// Both graphs take what either captures.
Values both_branches(const Call& call) {
  Writer& outer = call.surroundings.writer();
  ir::Graph graphs[2];
  Values captured[2];
  for (size_t side = 0; const char* name : {"then_branch", "else_branch"}) {
    Writer inner(name, &outer);
    graphs[side] = inner.build(call.surroundings.run(call.graph(name), {}));
    captured[side++] = inner.captured();
  }
  for (size_t side = 0; side < 2; ++side) {
    std::vector<ir::ValueId> unused;
    for (const Value& value : captured[1 - side])
      unused.push_back(
          graphs[side].add_value({value.type()}, fmt::format("unused:{}", unused.size())));
    std::vector<ir::ValueId>& inputs = graphs[side].inputs;
    inputs.insert(side == 0 ? inputs.end() : inputs.begin(), unused.begin(), unused.end());
  }
  captured[0].insert(captured[0].end(), captured[1].begin(), captured[1].end());
  return outer.add(ops::builtins().at("If"), {{as_scalar(call[0])}, captured[0]},
                   {{"then_branch", std::move(graphs[0])}, {"else_branch", std::move(graphs[1])}});
}

// Branches that differ in rank, or of which one does not suit these shapes, are chosen now.
Outputs branch(const Call& call) {
  if (const std::string origin = call.surroundings.writer().origin(); !call[0].is_constant()) {
    try {
      return both_branches(call);
    } catch (const Error& error) {
      if (error.status() != OW_INVALID_ARGUMENT) throw;
      call.surroundings.writer().origin() = origin;
    }
  }
  return call.surroundings.run(call.graph(call[0].whole() != 0 ? "then_branch" : "else_branch"),
                               {});
}

// A sequence that grows has no fixed type, so such a loop is unrolled.
Values unrolled(const Call& call, Values carried) {
  const Value yes = call.constant(ir::Array::of_number(OW_DTYPE_BOOL, 1));
  const GraphProto& body = call.graph("body");
  if (body.outputs.size() != carried.size() + 1)
    fail(OW_UNSUPPORTED, "a loop that carries a sequence cannot collect values too");
  Value goes_on = call.has(1) ? call[1] : yes;
  for (int64_t turn = 0; (!call.has(0) || turn < call[0].whole()) && goes_on.whole() != 0; ++turn) {
    carried.insert(carried.begin(), {as_scalar(yes.list({turn})), goes_on});
    carried = call.surroundings.run(body, carried);
    if (call.has(1)) goes_on = carried[0];
    carried.erase(carried.begin());
  }
  return carried;
}

Outputs repeat_body(const Call& call) {
  const Values carried(call.inputs.begin() + std::min<int64_t>(std::ssize(call.inputs), 2),
                       call.inputs.end());
  if (std::ranges::any_of(carried, [](const Value& each) { return each.items != nullptr; }))
    return unrolled(call, carried);
  const Value turns = call.has(0) ? call[0] : call.constant(ir::Array::of_wholes({INT64_MAX}));
  return loop(turns, call.optional(1), carried,
              [&](const Value& turn, const Value& goes_on, Values inputs) {
                inputs.insert(inputs.begin(), {turn, goes_on});
                return call.surroundings.run(call.graph("body"), inputs);
              });
}

// `inputs` are the states and then the sequences.
Values scan_once(const Call& call, const Values& inputs) {
  const int64_t count = call.whole("num_scan_inputs");
  if (count < 1 || count > std::ssize(inputs)) refuse("num_scan_inputs is out of range");
  const auto setting = [&](const char* name, size_t index) {
    const Dims all = call.wholes(name);
    return index < all.size() ? all[index] : 0;
  };
  const Values states(inputs.begin(), inputs.end() - count);
  Values sequences(inputs.end() - count, inputs.end());
  for (size_t i = 0; i < sequences.size(); ++i) {
    sequences[i] = move_axis(sequences[i], setting("scan_input_axes", i), 0);
    if (setting(call.opset < 9 ? "directions" : "scan_input_directions", i) != 0)
      sequences[i] = flip(sequences[i], 0);
  }
  Values outputs = loop(size_of(sequences[0], 0), {}, states,
                        [&](const Value& turn, const Value& goes_on, Values given) {
                          for (const Value& sequence : sequences)
                            given.push_back(gather(sequence, turn, 0));
                          Values results = call.surroundings.run(call.graph("body"), given);
                          results.insert(results.begin(), goes_on);
                          return results;
                        });
  for (size_t i = 0; states.size() + i < outputs.size(); ++i) {
    Value& output = outputs[states.size() + i];
    output = move_axis(setting("scan_output_directions", i) != 0 ? flip(output, 0) : output, 0,
                       setting("scan_output_axes", i));
  }
  return outputs;
}

Outputs scan(const Call& call) {
  if (call.opset >= 9) return scan_once(call, call.tensors());
  if (call.has(0)) fail(OW_UNSUPPORTED, "sequence_lens is not supported");
  // Opset 8 has an axis for the batch.
  return loop(size_of(call[1], 0), {}, {},
              [&](const Value& turn, const Value& goes_on, Values given) {
                for (size_t input = 1; input < call.inputs.size(); ++input)
                  given.push_back(gather(call[input], turn, 0));
                Values results = scan_once(call, given);
                results.insert(results.begin(), goes_on);
                return results;
              });
}

// There may be `extra` places behind the last item.
int64_t position_in(const Values& items, const Value& given, int64_t extra = 0) {
  const int64_t position = given ? given.whole() : extra > 0 ? std::ssize(items) : -1;
  if (position < -std::ssize(items) || position >= std::ssize(items) + extra)
    refuse("a sequence of {} has no position {}", items.size(), position);
  return position < 0 ? position + std::ssize(items) : position;
}

Outputs insert(const Call& call) {
  Values items = call.sequence(0);
  items.insert(items.begin() + position_in(items, call.optional(2), 1), call[1]);
  return sequence_of(items);
}

Outputs erase(const Call& call) {
  Values items = call.sequence(0);
  items.erase(items.begin() + position_in(items, call.optional(1)));
  return sequence_of(items);
}

Outputs split_to_sequence(const Call& call) {
  const Value x = call[0];
  const int64_t axis = call.whole("axis", 0);
  if (call.has(1) && call[1].rank() == 1)
    return sequence_of(op_outputs("Split", {x}, {{"sizes", call[1].wholes()}, {"axis", axis}}));
  const int64_t size = x.fixed_size(axis);
  const int64_t part = std::min(call.has(1) ? call[1].whole() : 1, std::max<int64_t>(size, 1));
  if (part < 1) refuse("the parts are of size {}", part);
  Values items;
  for (int64_t first = 0; first < size; first += part)
    items.push_back(call.has(1) || call.flag("keepdims", true) ? slice(x, axis, first, first + part)
                                                               : element(x, first, axis));
  return sequence_of(items);
}

Outputs concat_sequence(const Call& call) {
  Values items = call.sequence(0);
  for (Value& item : items)
    item = unsqueeze(item, call.flag("new_axis") ? Dims{call.whole("axis")} : Dims());
  return concat(items, call.whole("axis"));
}

Outputs map_sequence(const Call& call) {
  std::vector<Values> results(call.graph("body").outputs.size());
  for (size_t i = 0; i < call.sequence(0).size(); ++i) {
    Values given = call.inputs;
    for (Value& input : given) {
      if (input.items && i >= input.items->size()) refuse("its sequences differ in length");
      if (input.items) input = Value((*input.items)[i]);
    }
    for (size_t next = 0; const Value& result : call.surroundings.run(call.graph("body"), given))
      results[next++].push_back(result);
  }
  Values outputs;
  for (const Values& items : results) outputs.push_back(sequence_of(items));
  return outputs;
}

Outputs as_it_is(const Call& call) { return call.has(0) ? call.inputs[0] : Value(); }

}  // namespace

Translations control_translations() {
  return {
      {"Identity", "", as_it_is},
      {"If", "then_branch else_branch", branch},
      {"Loop", "body", repeat_body, "carried values keep their rank"},
      {"Scan",
       "body directions num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "
       "scan_output_directions",
       scan, "not opset 8's sequence_lens"},
      {"Optional", "type", as_it_is},
      {"OptionalGetElement", "", as_it_is},
      {"OptionalHasElement", "",
       [](const Call& call) -> Outputs {
         return call.constant(ir::Array::of_number(OW_DTYPE_BOOL, call.has(0) ? 1 : 0));
       }},
      {"SequenceEmpty", "dtype", [](const Call& /*call*/) -> Outputs { return sequence_of({}); }},
      {"SequenceConstruct", "",
       [](const Call& call) -> Outputs { return sequence_of(call.tensors()); }},
      {"SequenceAt", "",
       [](const Call& call) -> Outputs {
         return call.sequence(0)[position_in(call.sequence(0), call[1])];
       }},
      {"SequenceLength", "",
       [](const Call& call) -> Outputs {
         return call.constant(
             ir::Array::of_number(OW_DTYPE_INT64, static_cast<double>(call.sequence(0).size())));
       }},
      {"SequenceInsert", "", insert},
      {"SequenceErase", "", erase},
      {"SequenceMap", "body", map_sequence},
      {"SplitToSequence", "axis keepdims", split_to_sequence},
      {"ConcatFromSequence", "axis new_axis", concat_sequence}};
}

}  // namespace opwright::onnx
