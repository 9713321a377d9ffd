#include "check/handshakes.h"

namespace opwright::check {
namespace {

constexpr uint32_t kWritesThatWait = 2;
constexpr uint32_t kWritesRemembered = 4;
constexpr uint64_t kLongestPollingLoop = 256;

}  // namespace

bool Handshakes::wants_others_first(const Scene& scene) {
  return scene.layout.cores() > 1 && writes_[{scene.slot, scene.now.site}] < kWritesThatWait;
}

void Handshakes::give(Scene& scene, Range range) {
  auto& [end, known] = flags_[range.begin];
  end = std::max(end, range.end);
  known.learn(scene.order.signal(static_cast<ow_pipe>(scene.now.pipe)));
}

void Handshakes::note_write(Scene& scene, const Access& access) {
  if (++writes_[{scene.slot, scene.now.site}] <= kWritesRemembered ||
      !scene.session.polling_sites.empty())
    give(scene, access.extent());
}

void Handshakes::note_read(Scene& scene, const Access& access) {
  Reader& reader = readers_[scene.slot];
  reader.latest[scene.now.site] = ++reader.reads;
  if (scene.session.polling_sites.contains(scene.now.site)) take(scene, access.extent());
}

void Handshakes::note_poll(const Scene& scene) {
  const Reader& reader = readers_[scene.slot];
  for (const auto& [site, latest] : reader.latest) {
    if (reader.reads - latest < kLongestPollingLoop) scene.session.polling_sites.insert(site);
  }
}

void Handshakes::take(Scene& scene, Range range) {
  for (auto flag = flags_.lower_bound(range.begin - kSmallBytes);
       flag != flags_.end() && flag->first < range.end; ++flag) {
    if (flag->second.first > range.begin) scene.order.take(flag->second.second);
  }
}

void Handshakes::exchange(Scene& scene, Range line) {
  take(scene, line);
  give(scene, line);
}

}  // namespace opwright::check
