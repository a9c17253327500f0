(export_statement declaration: (_) @wrapped)
(expression_statement . (_) @wrapped)

(function_declaration name: (_) @name body: (_) @body) @item.function
(generator_function_declaration name: (_) @name body: (_) @body) @item.function
(method_definition name: (_) @name body: (_) @body) @item.function
(method_signature name: (_) @name) @item.function

; A variable or a field counts as a function if it holds one.
(lexical_declaration
  . (variable_declarator
      name: (_) @name
      value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @item.function
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @item.function
(lexical_declaration . (variable_declarator name: (_) @name)) @item.const

(type_alias_declaration name: (_) @name) @item.type
(interface_declaration name: (_) @name body: (_) @body) @item.type
(enum_declaration name: (_) @name body: (_) @body) @item.enum
(import_statement) @item.import

(class_declaration name: (_) @name body: (_) @body) @item.class
(abstract_class_declaration name: (_) @name body: (_) @body) @item.class
(internal_module name: (_) @name body: (_)? @body) @item.module
