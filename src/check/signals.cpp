#include "check/signals.h"

#include "aicore/sync.h"

namespace opwright::check {
namespace {

using aicore::Channel;

// A later round knows all that an earlier one did, and stands in for those that are forgotten.
constexpr size_t kRoundsKept = 32;
constexpr uint32_t kCrossFlagIds = aicore::Signals::kIds;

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

}  // namespace opwright::check
