[(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif)] @within
(linkage_specification body: (declaration_list) @within)

(function_definition declarator: (_) @name body: (_) @body) @item.function
(declaration
  declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))] @name) @item.function
(preproc_function_def name: (_) @name) @item.function

(type_definition declarator: (_) @name) @item.type
(struct_specifier name: (_) @name body: (_) @body) @item.type
(union_specifier name: (_) @name body: (_) @body) @item.type
(enum_specifier name: (_)? @name body: (_) @body) @item.enum

(declaration declarator: (_) @name) @item.const
(preproc_def name: (_) @name) @item.const
(preproc_include) @item.import
