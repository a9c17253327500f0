[(if_statement) (else_clause) (elif_clause)] @within

(function_definition name: (_) @name body: (_) @body) @item.function
(variable_assignment name: (_) @name) @item.const
(declaration_command (variable_assignment name: (_) @name)) @item.const
((command name: (_) @_command) @item.import (#any-of? @_command "source" "."))
