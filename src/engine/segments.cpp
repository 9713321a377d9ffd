#include "engine/segments.h"

#include <algorithm>

#include "base/log.h"

namespace opwright::engine {
namespace {

using ir::ValueId;

constexpr uint32_t kNoSegment = UINT32_MAX;

class Cutter {
 public:
  Cutter(const ir::Graph& graph, const Options& options)
      : graph_(graph),
        options_(options),
        homes_(graph.values.size(), kNoSegment),
        are_foreseeable_(graph.values.size()) {}

  std::vector<Segment> cut() {
    for (const ir::Node& node : graph_.nodes) place(node);
    connect();
    mark_foreseen();
    return std::move(segments_);
  }

 private:
  // By the time that the latest segment is planned.
  bool is_known(ValueId id) const {
    return graph_.values[id].data || (are_foreseeable_[id] && homes_[id] + 1 == segments_.size());
  }

  bool reads_unknown(const ir::Node& node, ow_port_flag flag) const {
    bool found = false;
    node.for_each_input(flag, [&](ValueId input) { found |= !is_known(input); });
    return found;
  }

  Segment::Kind kind_for(const ir::Node& node) const {
    const auto is_static = [&](ValueId id) { return graph_.values[id].type.is_static(); };
    const bool has_open_graphs = runs_graphs(node) && !std::ranges::all_of(node.outputs, is_static);
    if (has_open_graphs || reads_unknown(node, OW_PORT_INFERENCE_READS)) {
      log(OW_LOG_INFO, "graph {}: the host waits at {}, whose shapes depend on values", graph_.name,
          describe(node));
      return has_open_graphs ? Segment::kImmediate : Segment::kReadsValues;
    }
    if (!reads_unknown(node, OW_PORT_TILING_READS)) return Segment::kPlanned;
    const char* obstacle = obstacle_to_offload(node, options_);
    if (obstacle == nullptr) {
      log(OW_LOG_INFO, "graph {}: the tiling of {} is offloaded", graph_.name, describe(node));
      return Segment::kPlanned;
    }
    log(OW_LOG_WARNING, "graph {}: {} falls back to tiling on the host, because {}", graph_.name,
        describe(node), obstacle);
    return Segment::kReadsValues;
  }

  void place(const ir::Node& node) {
    const Segment::Kind kind = kind_for(node);
    if (segments_.empty() || kind != Segment::kPlanned ||
        segments_.back().kind != Segment::kPlanned)
      segments_.push_back({kind, {&node, size_t{0}}});
    Segment& segment = segments_.back();
    segment.nodes = {segment.nodes.data(), segment.nodes.size() + 1};
    const bool is_foreseeable =
        kind == Segment::kPlanned && node.op->has(ir::kPure) &&
        (node.op->has(ir::kReadsOnlyShapes) ||
         std::ranges::all_of(node.inputs, [&](ValueId id) { return is_known(id); }));
    for (const ValueId output : node.outputs) {
      homes_[output] = segments_.size() - 1;
      are_foreseeable_[output] = is_foreseeable;
    }
  }

  void connect() {
    std::vector<uint32_t> last_importer(graph_.values.size(), kNoSegment);
    std::vector<bool> are_exported(graph_.values.size());
    const auto send_out = [&](ValueId id) {
      if (homes_[id] != kNoSegment && !are_exported[id])
        segments_[homes_[id]].exports.push_back(id);
      are_exported[id] = true;
    };
    for (const ValueId result : graph_.results()) send_out(result);
    for (uint32_t index = 0; index < segments_.size(); ++index) {
      Segment& segment = segments_[index];
      for (const ir::Node& node : segment.nodes) {
        for (const ValueId input : node.inputs) {
          if (graph_.values[input].data || homes_[input] == index || last_importer[input] == index)
            continue;
          last_importer[input] = index;
          segment.imports.push_back(input);
          send_out(input);
        }
      }
      segment.are_read.resize(segment.imports.size());
      if (segment.kind != Segment::kReadsValues) continue;
      for_each_read(segment.nodes[0], [&](ValueId input) {
        const auto found = std::ranges::find(segment.imports, input);
        if (found != segment.imports.end())
          segment.are_read[found - segment.imports.begin()] = true;
      });
    }
  }

  void mark_foreseen() {
    std::vector<bool> are_needed(graph_.values.size());
    for (uint32_t index = 0; index < segments_.size(); ++index) {
      Segment& segment = segments_[index];
      const auto need = [&](ValueId id) {
        are_needed[id] = are_foreseeable_[id] && homes_[id] == index;
      };
      segment.are_foreseen.resize(segment.nodes.size());
      for (size_t place = segment.nodes.size(); place-- > 0;) {
        const ir::Node& node = segment.nodes[place];
        for_each_read(node, need);
        if (std::ranges::none_of(node.outputs, [&](ValueId id) { return are_needed[id]; }))
          continue;
        segment.are_foreseen[place] = true;
        if (!node.op->has(ir::kReadsOnlyShapes)) std::ranges::for_each(node.inputs, need);
      }
    }
  }

  template <typename Visit>
  static void for_each_read(const ir::Node& node, Visit visit) {
    node.for_each_input(OW_PORT_INFERENCE_READS, visit);
    node.for_each_input(OW_PORT_TILING_READS, visit);
  }

  const ir::Graph& graph_;
  const Options& options_;
  std::vector<Segment> segments_;
  std::vector<uint32_t> homes_;
  std::vector<bool> are_foreseeable_;
};

}  // namespace

std::vector<Segment> cut_into_segments(const ir::Graph& graph, const Options& options) {
  return Cutter(graph, options).cut();
}

}  // namespace opwright::engine
