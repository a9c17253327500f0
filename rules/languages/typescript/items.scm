(export_statement declaration: (_) @wrapped)
(expression_statement . (_) @wrapped)

(function_declaration) @item.function
(generator_function_declaration) @item.function
(method_definition) @item.function
(method_signature) @item.function

; A variable or a field counts as a function if it holds one.
(lexical_declaration
  . (variable_declarator
      name: (_) @name
      value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @item.function
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @item.function
(lexical_declaration . (variable_declarator name: (_) @name)) @item.const

(type_alias_declaration) @item.type
(interface_declaration) @item.type
(enum_declaration) @item.enum
(import_statement) @item.import

(class_declaration) @item.class
(abstract_class_declaration) @item.class
(internal_module) @item.module
