; Such as `if (!function_exists(..))`.
(if_statement body: (compound_statement) @within)

(function_definition) @item.function
(method_declaration) @item.function

(const_declaration (const_element . (name) @name)) @item.const
(property_declaration (property_element name: (variable_name (name) @name))) @item.const
(enum_case) @item.const
(namespace_use_declaration) @item.import
(expression_statement [(require_expression) (require_once_expression) (include_once_expression)]) @item.import

(class_declaration) @item.class
(trait_declaration) @item.class
(enum_declaration) @item.class
(interface_declaration) @item.trait
(namespace_definition name: (_)? @name body: (_) @body) @item.module
