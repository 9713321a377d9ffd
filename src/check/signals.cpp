#include "check/signals.h"

namespace opwright::check {
namespace {

using aicore::Channel;

// A later round knows all that an earlier one did, and stands in for those that are forgotten.
constexpr size_t kRoundsKept = 32;
constexpr uint32_t kCrossFlagIds = 16;
constexpr uint32_t kWritesThatWait = 2;
constexpr uint32_t kWritesRemembered = 4;
constexpr uint64_t kLongestPollingLoop = 256;

std::pair<Channel::Kind, uint64_t> key_of(const Channel& channel) {
  if (channel.kind != Channel::kCrossFlag) return {channel.kind, channel.key};
  return {channel.kind, (channel.key >> 32 << 32) | channel.key % kCrossFlagIds};
}

}  // namespace

void Signals::send(Scene& scene, const Channel& channel, ow_pipe pipe) {
  const auto id = static_cast<uint32_t>(channel.key);
  if (channel.kind == Channel::kCrossFlag && id >= kCrossFlagIds) {
    scene.report(OW_HAZARD_INVALID_ARGUMENT, 0, [&](report::Finding& finding) {
      finding.message = fmt::format("{}: the flag's id is {}, which the chip takes for {}",
                                    scene.call(), id, id % kCrossFlagIds);
      finding.remedy = "use an id from 0 to 15";
    });
  }
  std::deque<Round>& rounds = channels_[key_of(channel)];
  auto round = std::find_if(rounds.begin(), rounds.end(),
                            [&](const Round& each) { return each.number == channel.round; });
  if (round == rounds.end()) round = rounds.insert(rounds.end(), {channel.round, {}, scene.now});
  round->known.learn(scene.order.signal(pipe));
  if (rounds.size() > kRoundsKept) rounds.pop_front();
}

void Signals::take(Scene& scene, const Channel& channel) {
  for (Round& round : channels_[key_of(channel)]) {
    if (round.number < channel.round) continue;
    round.is_taken |= round.number == channel.round;
    return scene.order.take(round.known);
  }
}

void Signals::report_untaken(Session& session, Findings& findings) const {
  for (const auto& [key, rounds] : channels_) {
    if (key.first != Channel::kCrossFlag || rounds.empty() || rounds.back().is_taken) continue;
    const Stamp& sender = rounds.back().sender;
    const auto id = static_cast<uint32_t>(key.second);
    Actor{session, findings, sender.slot, sender}.report(
        OW_HAZARD_DEADLOCK, 0, [&](report::Finding& finding) {
          finding.message = fmt::format(
              "the cross-core flag {} is left set when the kernel ends, so the next kernel's wait "
              "for it would pass too early",
              id);
          finding.remedy = "give each CrossCoreSetFlag a CrossCoreWaitFlag";
        });
  }
}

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
