#include "aot/report/arena_picture.h"

#include <algorithm>

#include "aot/display.h"
#include "firmware/lower.h"
#include "toolchain/files.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

using firmware::Role;

constexpr double kLeft = 80;
constexpr double kPlotWidth = 840;
constexpr double kPlotHeight = 320;
constexpr double kHeading = 40;
constexpr double kPanelHeight = kHeading + kPlotHeight + 150;
constexpr double kLabelPitch = 13;

// These stay apart for the colour-blind.
std::string_view colour_of(Role role) {
  return role == Role::kState ? "#009e73" : role == Role::kScratch ? "#e69f00" : "#0072b2";
}

std::string escaped(const std::string& text) {
  using toolchain::replace_all;
  return replace_all(replace_all(replace_all(printable(text), "&", "&amp;"), "<", "&lt;"), ">",
                     "&gt;");
}

std::string label(double x, double y, std::string_view attributes, const std::string& text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\"{}>{}</text>\n", x, y, attributes,
                     escaped(text));
}

std::string draw_axes(const firmware::Program& program, size_t bytes, double step_width) {
  constexpr int kDivisions = 4;
  std::string svg;
  for (int i = 0; i <= kDivisions; ++i) {
    const double y = kPlotHeight - kPlotHeight * i / kDivisions;
    svg += fmt::format("<path d=\"M0 {}H{}\" stroke=\"#ccc\"/>\n", y, kPlotWidth);
    svg += label(-8, y + 4, " text-anchor=\"end\"", grouped(bytes * i / kDivisions));
  }
  const auto stride = static_cast<size_t>(kLabelPitch / step_width) + 1;
  for (size_t i = 0; i < program.steps.size(); i += stride) {
    const double x = (i + 0.5) * step_width;
    const double y = kPlotHeight + 12;
    svg +=
        label(x, y, fmt::format(" text-anchor=\"end\" transform=\"rotate(-60 {:.1f} {})\"", x, y),
              program.steps[i].name);
  }
  return svg;
}

std::string draw_legend() {
  std::string svg;
  double x = kPlotWidth - 270;
  for (const Role role : {Role::kActivation, Role::kScratch, Role::kState}) {
    svg += fmt::format("<path d=\"M{} -24h10v10h-10z\" fill=\"{}\"/>\n", x, colour_of(role));
    svg += label(x + 15, -15, "", std::string(name_of(role)));
    x += 95;
  }
  return svg;
}

std::string draw_arena(const ModuleFacts& module, size_t arena) {
  const firmware::Program& program = module.program;
  const size_t bytes = program.arena_bytes[arena];
  const double step_width = kPlotWidth / std::max<size_t>(program.steps.size(), 1);
  const double scale = kPlotHeight / std::max<size_t>(bytes, 1);
  std::string svg = label(0, -15, " font-weight=\"bold\"",
                          fmt::format("Arena {}: {} bytes", module.layout.arena_names.at(arena),
                                      grouped(bytes))) +
                    draw_legend() + draw_axes(program, bytes, step_width);
  const auto lives = firmware::lifetimes(program);
  for (size_t id = 0; id < lives.size(); ++id) {
    const firmware::Buffer& buffer = program.buffers[id];
    const std::optional<firmware::Lifetime>& life = lives[id];
    if (!life || buffer.arena != arena) continue;
    svg += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" fill-opacity="0.55" )"
        "stroke=\"#222\" stroke-width=\"0.5\"><title>{}: {} bytes at {}</title></rect>\n",
        life->first * step_width, kPlotHeight - (buffer.offset + buffer.bytes()) * scale,
        (life->last - life->first + 1) * step_width, std::max(buffer.bytes() * scale, 0.5),
        colour_of(buffer.role), escaped(buffer.name), grouped(buffer.bytes()),
        grouped(buffer.offset));
  }
  return svg;
}

}  // namespace

std::string_view name_of(Role role) {
  return role == Role::kState ? "state" : role == Role::kScratch ? "scratch" : "activation";
}

std::string draw_arenas(const ModuleFacts& module) {
  const size_t arenas = module.program.arena_bytes.size();
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
      "font-family=\"sans-serif\" font-size=\"11\">\n<path d=\"M0 0H{0}V{1}H0z\" fill=\"#fff\"/>\n",
      kLeft + kPlotWidth + 20, kPanelHeight * arenas);
  for (size_t arena = 0; arena < arenas; ++arena) {
    svg += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", kLeft,
                       kPanelHeight * arena + kHeading, draw_arena(module, arena));
  }
  return svg + "</svg>\n";
}

}  // namespace opwright::aot
