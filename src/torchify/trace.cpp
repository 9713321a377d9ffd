#include "torchify/trace.h"

#include "base/error.h"
#include "torchify/inliner.h"

namespace opwright::torchify {
namespace {

constexpr double kMostTurns = 32;

// `list` is the variable that the range names, if any.
std::vector<Code> elements_of(const Code& range, const Variable* list) {
  if (range[0] == "{") return range.inside(0).split();
  return list == nullptr || list->initializer[0] == "(" ? std::vector<Code>{} : list->arguments();
}

// Chooses the statements, and the turns of loops, that lead to the launch.
class Tracer {
 public:
  Tracer(const Project& project, const Definition& kernel)
      : project_(project),
        kernel_(kernel),
        trace_{HostProgram(project)},
        program_(trace_.program),
        writer_(program_),
        inliner_(trace_, writer_, kernel,
                 [this](const Code& body, Frame& frame) { follow_block(body, frame); }) {}

  Trace run(const Definition& main, const Names& fixed) {
    for (const Global& global : project_.globals()) declare_global(global, fixed);
    Frame frame{.source = main.source, .unit = main.unit};
    trace_.units = {main.unit};
    writer_.move_to(project_.place(*main.source, main.body));
    // As if it were run with no arguments.
    if (main.parameters.size() >= 2) {
      frame.names[main.parameters[0].name] = Code("1");
      frame.names[main.parameters[1].name] = Code("argv");
    }
    follow_block(main.body, frame);
    if (!inliner_.has_launched()) {
      fail(OW_UNSUPPORTED,
           "no launch of {} can be followed from main. It must use <<<>>> or ACLRT_LAUNCH_KERNEL, "
           "outside macros",
           kernel_.name);
    }
    return std::move(trace_);
  }

 private:
  void declare_global(const Global& global, const Names& fixed) {
    if (fixed.contains(global.name) || global.is_in_named_namespace ||
        program_.variable(global.name) != nullptr || !program_.is_number(global) ||
        (global.is_macro && !program_.value(global.value()).number))
      return;
    program_.declare(global, project_.relative(global.source->path), &global);
  }

  void follow_block(const Code& block, Frame& frame) {
    for (size_t i = 0; i < block.size() && !frame.result;) {
      const Code statement = block.part(i, end_of_statement(block, i));
      i += statement.size();
      writer_.move_to(project_.place(*frame.source, statement));
      follow_statement(statement, frame);
    }
  }

  // A branch or a loop's body, which need not be the end of its function.
  void follow_part(const Code& statement, Frame frame) { follow_block(statement, frame); }

  bool is_flag(const std::string& name) const {
    const Variable* variable = program_.variable(name);
    return variable != nullptr && variable->type.has("bool") &&
           variable->value()[0].is_any({"true", "false"});
  }

  void follow_if(const Code& statement, Frame& frame) {
    const size_t head = statement.find("(");
    const size_t first = statement.closing(head) + 1;
    const size_t end = end_of_statement(statement, first);
    const Code taken = statement.part(first, end);
    const Code other = statement.part(end + 1);
    const Code condition = inliner_.followed(statement.inside(head), frame);
    const std::optional<double> holds = program_.value(condition).number;
    // A flag that guards a transfer is the same for every call, which a size is not.
    Names open = program_.variables_in(condition);
    if (inliner_.touches_device(statement))
      std::erase_if(open, [&](const std::string& name) { return is_flag(name); });
    const bool is_settled = holds && program_.value(condition, open).number;
    const bool chooses_launch =
        !inliner_.has_launched() && inliner_.launches(taken) && inliner_.launches(other);
    if (chooses_launch && !holds) {
      fail(OW_UNSUPPORTED, "{}: the host chooses between launches of {} as it runs",
           writer_.place(), kernel_.name);
    }
    if (chooses_launch) trace_.conditions += condition;
    // The program may want arguments. What it does without them is then not what it is for.
    if (is_settled && *holds != 0 && other.empty() && taken.has_any({"return", "exit"}) &&
        !inliner_.touches_device(taken))
      return;
    if (holds && (is_settled || chooses_launch))
      return follow_block(*holds != 0 ? taken : other, frame);
    if (!inliner_.touches_device(inliner_.renamed(taken, frame)) &&
        !inliner_.touches_device(inliner_.renamed(other, frame)))
      return writer_.add_statement(Code("if (" + condition.text() + ") " +
                                        inliner_.renamed(statement.part(first), frame).text()));
    for (const Code& branch : {taken, other}) {
      if (inliner_.touches_device(inliner_.renamed(branch, frame))) follow_part(branch, frame);
    }
  }

  // A loop that launches is followed once, and one that only moves memory for each turn.
  void follow_for(const Code& statement, Frame frame) {
    const Code head = statement.inside(1);
    const Code body = statement.part(statement.closing(1) + 1);
    const bool is_once = inliner_.launches(body);
    if (const size_t colon = head.find_outside(":"); !head.has(";")) {
      const Code range = inliner_.renamed(head.part(colon + 1), frame);
      const Variable* list = program_.variable(range.text());
      if (list == nullptr) list = project_.global(range.text());
      std::vector<Code> elements = elements_of(range, list);
      if (elements.empty()) elements = {Code("*std::begin(" + range.text() + ")")};
      for (Variable item : parse_parameters(head.part(0, colon))) {
        if (list != nullptr && item.type.has("auto") && !list->type.has_any({"*", "auto"}))
          item.type = list->element_type();
        for (size_t i = 0; i < (is_once ? 1 : elements.size()); ++i) {
          inliner_.bind(item, elements[i], frame);
          follow_part(body, frame);
        }
      }
      return;
    }
    const std::vector<Code> clauses = head.split(";");
    const std::vector<Variable> counters = parse_variables(clauses[0]);
    if (!is_once && counters.size() == 1 && clauses.size() == 3 && clauses[1][1] == "<" &&
        clauses[2].has("++")) {
      const auto first = program_.value(inliner_.renamed(counters[0].value(), frame)).number;
      const auto end = program_.value(inliner_.renamed(clauses[1].part(2), frame)).number;
      if (first && end && *end - *first <= kMostTurns) {
        for (auto turn = static_cast<int64_t>(*first); turn < static_cast<int64_t>(*end); ++turn) {
          frame.names[counters[0].name] = Code(std::to_string(turn));
          follow_part(body, frame);
        }
        return;
      }
    }
    follow_block(clauses[0], frame);
    follow_part(body, frame);
  }

  void follow_statement(const Code& statement, Frame& frame) {
    const Word& word = statement[0];
    const Code bare = statement.back() == ";" ? statement.part(0, statement.size() - 1) : statement;
    if (word == "{") {
      const auto names = frame.names;
      follow_block(statement.inside(0), frame);
      frame.names = names;
    } else if (word == "if") {
      follow_if(statement, frame);
    } else if (word.is_any({"for", "while", "do", "try", "switch"})) {
      if (word == "try" || inliner_.touches_device(inliner_.renamed(statement, frame)))
        return follow_control(statement, frame);
      writer_.add_statement(inliner_.renamed(statement, frame));
    } else if (word == "return") {
      frame.result = inliner_.followed(bare.part(1), frame);
    } else if (word == "using" && statement[1] == "namespace") {
      trace_.scopes.insert(bare.part(2).text());
    } else if (word.is_any({"using", "typedef"}) && !statement.has("{")) {
      for (const std::string& name : declared_names(statement))
        frame.names[name] = inliner_.renamed(aliased_type(statement, name), frame);
      if (word == "using" && statement[2] != "=") frame.names[bare.back().text] = bare.part(1);
    } else if (word.is_any({"struct", "class", "enum", "typedef"}) && statement.has("{") &&
               !statement.part(0, statement.find("{")).has("=")) {
      const std::vector<std::string> names = declared_names(statement);
      program_.add(statement, writer_.place(), {names.begin(), names.end()});
    } else if (const auto variables = parse_variables(statement); !variables.empty()) {
      for (const Variable& variable : variables) inliner_.declare_local(variable, frame);
    } else if (const size_t open = statement.find("["); statement.part(0, open).has("auto")) {
      program_.add(inliner_.followed(statement, frame), writer_.place(),
                   statement.inside(open).names());
    } else if (!bare.empty()) {
      writer_.add_expression(inliner_.followed(bare, frame));
    }
  }

  void follow_control(const Code& statement, Frame& frame) {
    if (statement[0] == "for") return follow_for(statement, frame);
    if (statement[0] == "switch")
      fail(OW_UNSUPPORTED, "{}: the host chooses what to do on the device with a switch",
           writer_.place());
    const size_t body = statement[0] == "while" ? statement.closing(1) + 1 : 1;
    follow_block(statement.part(body, end_of_statement(statement, body)), frame);
  }

  const Project& project_;
  const Definition& kernel_;
  Trace trace_;
  HostProgram& program_;
  ProgramWriter writer_;
  Inliner inliner_;
};

}  // namespace

Trace trace_main(const Project& project, const Definition& main, const Definition& kernel,
                 const Names& fixed) {
  return Tracer(project, kernel).run(main, fixed);
}

}  // namespace opwright::torchify
