[(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif)] @within
(linkage_specification body: (declaration_list) @within)
(linkage_specification body: (_) @wrapped)
(template_declaration (_) @wrapped .)
(field_declaration type: (_ body: (_)) @wrapped)

(function_definition declarator: (_) @name body: (_)? @body) @item.function
(declaration declarator: [(function_declarator) (_ (function_declarator))] @name) @item.function
(field_declaration declarator: [(function_declarator) (_ (function_declarator))] @name) @item.function
(preproc_function_def name: (_) @name) @item.function

(type_definition declarator: (_) @name) @item.type
(alias_declaration name: (_) @name) @item.type
(union_specifier name: (_) @name body: (_) @body) @item.type
(enum_specifier name: (_)? @name body: (_) @body) @item.enum

(declaration declarator: (_) @name) @item.const
(field_declaration declarator: (_) @name) @item.const
(preproc_def name: (_) @name) @item.const
[(preproc_include) (using_declaration)] @item.import

(class_specifier name: (_) @name body: (_) @body) @item.class
(struct_specifier name: (_) @name body: (_) @body) @item.class
(namespace_definition name: (_)? @name body: (_) @body) @item.module
