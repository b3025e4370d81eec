// The man page, made from the same table as the help.

#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/terminal/output.h"

namespace berth::cli {
namespace {

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
0 when done; 1 when refused or failed; 2 when done with replicas left pending.
.SH ENVIRONMENT
.TP
.BR BERTH_ADDR ", " BERTH_TOKEN
The server and its token.
.TP
.B NO_COLOR
Turns colour off. There is none in any case unless the output is a terminal.
.TP
.B NOMAD_VAR_name
Sets a variable of a Nomad job.
.SH FILES
.TP
.I ~/.config/berth/login
What \fBberth login\fR saved.
.TP
.I ~/.local/share/berth
The default data directories. The systemd units use \fI/var/lib/berth\fR.
.SH SEE ALSO
The manual, in \fI/usr/share/doc/berth\fR.
)";

/// Escapes the text, so that roff takes none of it for a request or a special character.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text)
    out += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '~' ? "\\(ti" : c == '`' ? "\\(ga" : std::string(1, c);
  return out;
}

std::string entries_for(const std::vector<Parameter>& parameters) {
  std::string out;
  for (const Parameter& parameter : parameters)
    out += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(parameter.name), roff(parameter.value),
                       roff(parameter.help));
  return out;
}

std::string section_for(const Command& command) {
  std::string title = command.path;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.name.starts_with('-')) continue;
    title += fmt::format(fmt::runtime(parameter.use == Parameter::Use::Optional ? " [{}]" : " {}"), parameter.name);
    if (parameter.use == Parameter::Use::OneOrMore || parameter.use == Parameter::Use::Each) title += "...";
  }
  std::string out = fmt::format(".SS berth {}\n{}.\n{}.PP\n.EX\n", roff(title), roff(command.summary),
                                entries_for(command.parameters));
  for (const std::string& line : examples_of(command)) out += fmt::format("{}\n", roff(line));
  return out + ".EE\n";
}

Result<int> manual_command(const Arguments& arguments) {
  std::string page = fmt::format(".TH BERTH 1 \"\" \"Berth " BERTH_VERSION
                                 "\"\n.SH NAME\nberth \\- place pods on machines and keep them running\n"
                                 ".SH SYNOPSIS\n.B berth\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n{}\nEvery "
                                 "command takes \\fB\\-\\-json\\fR, "
                                 "and those that talk to a server the other two options here.\n{}.SH COMMANDS\n",
                                 kAbout, entries_for(parameters_of({})));
  for (const Command& command : all_commands()) {
    if (command.run != nullptr) page += section_for(command);
  }
  page += kManualEnd;
  return print_result(arguments, Json{{"roff", page}}, [&](const Json& /*view*/) { fmt::print("{}", page); });
}

}  // namespace

void add_manual_command(Commands& commands) {
  commands.push_back({"manual", "Print the man page", {}, manual_command, false});
}

}  // namespace berth::cli
