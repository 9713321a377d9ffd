// Takes apart the functions, lambdas and objects that touch the device. A call's statements join
// the straight program, and its result takes its place. An object's fields become variables.
#pragma once

#include <functional>

#include "torchify/program_writer.h"
#include "torchify/trace.h"

namespace opwright::torchify {

// The names of one function, each with what it stands for in the straight program.
struct Frame {
  std::map<std::string, Code, std::less<>> names;
  const Source* source;
  const Source* unit;
  int depth = 0;
  std::optional<Code> result;
};

class Inliner {
 public:
  using FollowBlock = std::function<void(const Code&, Frame&)>;

  // It notes the launch and the transfers in the trace, and hands each body to `follow_block`.
  Inliner(Trace& trace, ProgramWriter& writer, const Definition& kernel, FollowBlock follow_block);

  bool has_launched() const { return has_launched_; }
  bool launches(const Code& code) const { return mentions(code, false); }
  bool touches_device(const Code& code) const { return mentions(code, true); }

  // Puts the code in the straight program's names.
  Code renamed(const Code& original, const Frame& frame) const;
  // The same, and follows its calls.
  Code followed(const Code& original, const Frame& frame);

  // As the source has it.
  void declare_local(const Variable& variable, Frame& frame);
  // The argument is in the program's names already.
  void bind(const Variable& parameter, const Code& argument, Frame& frame);

 private:
  struct Lambda {
    Function function;
    Frame frame;
  };

  struct Object {
    const Class* type;
    Frame members;
    Code pointer;  // the first that it holds
  };

  bool mentions(const Code& code, bool counts_memory) const;
  std::optional<Code> without_member(const Code& code, size_t at, int depth) const;

  const Class* owner_class(std::string_view name) const;
  bool holds_owners(const Variable& variable) const;
  const Object* object_named(const std::string& name) const;
  bool has_method(const Object& object, const std::string& name) const;
  Code as_pointer(const Code& code) const;
  Variable without_temporary(Variable variable) const;
  void declare(Variable variable, Frame& frame);
  void add_object(const Variable& variable, const Class& type, const Frame& caller);
  void construct(const Object& object, const std::vector<Code>& arguments, const Frame& caller);
  void initialize_members(const Function& constructor, const Frame& frame);

  void note_memory_call(const Word& name, const std::vector<Code>& arguments);
  void note_launch(Launch launch, const Frame& frame);

  void deduce(const Variable& parameter, const Code& argument, const Function& function,
              Frame& frame) const;
  Code call(const Function& function, const std::vector<Code>& types, std::vector<Code> arguments,
            Frame frame, const Frame& caller);
  std::optional<Code> call_method(const std::string& object_name, const std::string& name,
                                  const std::vector<Code>& types,
                                  const std::vector<Code>& arguments, const Frame& caller);
  Frame frame_of(const Definition& function);
  std::optional<Code> follow_call(const Code& code, size_t at, const Frame& frame);
  Code expanded(Code code, const Frame& frame);

  Trace& trace_;
  HostProgram& program_;
  const Project& project_;
  ProgramWriter& writer_;
  const Definition& kernel_;
  FollowBlock follow_block_;
  bool has_launched_ = false;
  Names returned_vectors_;
  std::map<std::string, Lambda> lambdas_;
  std::map<std::string, Object> objects_;
};

}  // namespace opwright::torchify
